// Command gohbase runs one benchmark workload through gohbase, for bench/compare.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/tsuna/gohbase"
	"github.com/tsuna/gohbase/hrpc"
	"golang.org/x/sync/errgroup"

	"github.com/remora-hbase/remora/internal/bench"
)

func main() {
	var opts bench.Options
	quorum := flag.String("quorum", "", "ZooKeeper's address")
	tuning := flag.String("tuning", "default", "default, no-queue or no-wait")
	flag.StringVar(&opts.Workload, "workload", "get", "")
	flag.IntVar(&opts.Callers, "callers", 1, "")
	opts.AddFlags(flag.CommandLine)
	flag.DurationVar(&opts.Warmup, "warmup", time.Second, "")
	flag.DurationVar(&opts.Duration, "duration", 5*time.Second, "")
	serve := flag.Duration("serve", 0, "be the service of bench/outage, with this timeout")
	flag.Parse()

	// By default gohbase waits for 100 calls or 20 ms. Either tuning ends that.
	options := map[string][]gohbase.Option{
		"no-queue": {gohbase.RpcQueueSize(1)},
		"no-wait":  {gohbase.FlushInterval(1)},
	}[*tuning]
	c := client{gohbase.NewClient(*quorum, options...), opts.Qualifiers()}
	if *serve > 0 {
		log.Fatal(bench.Serve(c, *serve, os.Stdout))
	}
	result, err := bench.Run(context.Background(), c, opts, os.Stderr)
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(result)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type client struct {
	hbase      gohbase.Client
	qualifiers []string
}

func summary(r *hrpc.Result) bench.Row {
	if len(r.Cells) == 0 {
		return bench.Row{}
	}
	return bench.Row{Cells: len(r.Cells), Last: r.Cells[len(r.Cells)-1].Value}
}

func (c client) Get(ctx context.Context, key string) (bench.Row, error) {
	get, err := hrpc.NewGetStr(ctx, bench.Table, key)
	if err != nil {
		return bench.Row{}, err
	}
	result, err := c.hbase.Get(get)
	if err != nil {
		return bench.Row{}, err
	}
	return summary(result), nil
}

func (c client) newPut(ctx context.Context, key string, value []byte) (*hrpc.Mutate, error) {
	cells := make(map[string][]byte, len(c.qualifiers))
	for _, qualifier := range c.qualifiers {
		cells[qualifier] = value
	}
	return hrpc.NewPutStr(ctx, bench.Table, key, map[string]map[string][]byte{bench.Family: cells})
}

func (c client) Put(ctx context.Context, key string, value []byte) error {
	put, err := c.newPut(ctx, key, value)
	if err == nil {
		_, err = c.hbase.Put(put)
	}
	return err
}

func (c client) PutIfEqual(ctx context.Context, key string, value []byte) (bool, error) {
	put, err := c.newPut(ctx, key, value)
	if err != nil {
		return false, err
	}
	return c.hbase.CheckAndPut(put, bench.Family, c.qualifiers[0], value)
}

func (c client) Increment(ctx context.Context, key string) (int64, error) {
	increment, err := hrpc.NewIncStrSingle(ctx, bench.Table, key, bench.Family, c.qualifiers[0], 1)
	if err != nil {
		return 0, err
	}
	return c.hbase.Increment(increment)
}

// The pinned gohbase has no batch call. It batches what goroutines send at once.

func (c client) GetMany(ctx context.Context, keys []string, rows []bench.Row) error {
	var g errgroup.Group
	for i, key := range keys {
		g.Go(func() (err error) {
			rows[i], err = c.Get(ctx, key)
			return err
		})
	}
	return g.Wait()
}

func (c client) PutMany(ctx context.Context, keys []string, values [][]byte) error {
	var g errgroup.Group
	for i, key := range keys {
		g.Go(func() error { return c.Put(ctx, key, values[i]) })
	}
	return g.Wait()
}

func (c client) Scan(ctx context.Context, start string, limit int, visit func(bench.Row)) error {
	var options []func(hrpc.Call) error
	if limit > 0 {
		options = append(options, hrpc.NumberOfRows(uint32(limit)))
	}
	scan, err := hrpc.NewScanRangeStr(ctx, bench.Table, start, "", options...)
	if err != nil {
		return err
	}
	scanner := c.hbase.Scan(scan)
	defer scanner.Close()
	for n := 0; limit == 0 || n < limit; n++ {
		result, err := scanner.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		visit(summary(result))
	}
	return nil
}
