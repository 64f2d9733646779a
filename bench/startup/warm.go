//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/internal/bench"
)

const warmRegions = 1000

// raceToWarm times caching a table's regions on a connection that has just found meta.
func raceToWarm(ctx context.Context, client *remora.Client, jvm []string) error {
	if err := bench.Create(ctx, client, bench.Shape{Regions: warmRegions}); err != nil {
		return err
	}
	ours := func(ctx context.Context) (time.Duration, error) {
		fresh, err := remora.ConnectConfig(ctx, client.Config())
		if err != nil {
			return 0, err
		}
		defer fresh.Close()
		start := time.Now()
		err = fresh.Warm(ctx, bench.Table)
		took := time.Since(start)
		if tables := fresh.State().Tables; err == nil && (len(tables) != 1 || tables[0].Regions != warmRegions) {
			err = fmt.Errorf("the cache holds %+v", tables)
		}
		return took, err
	}
	java := func(times string) func(context.Context) (time.Duration, error) {
		return func(ctx context.Context) (took time.Duration, err error) {
			_, err = timeOutput(ctx, slices.Concat(jvm, []string{"Locate", bench.Table, times}), func(out io.Reader) error {
				_, err := fmt.Fscanf(out, fmt.Sprint(warmRegions, " %d"), &took)
				return err
			})
			return took, err
		}
	}
	return race(ctx, fmt.Sprintf("Caching %d regions", warmRegions), []contender{
		{"Client.Warm", ours}, {"Java, at a program's start", java("1")}, {"Java, the 30th time", java("30")},
	})
}
