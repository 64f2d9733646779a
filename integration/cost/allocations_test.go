//go:build !race

package cost

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bench"
	"github.com/remora-hbase/remora/remoratest"
	"github.com/remora-hbase/remora/writer"
)

const serveVariable = "REMORA_TEST_SERVE"

// TestMain can be the cluster, in a process of its own so that only the client is counted.
func TestMain(m *testing.M) {
	if os.Getenv(serveVariable) == "" {
		os.Exit(m.Run())
	}
	cluster, err := remoratest.New(remoratest.Config{})
	if err != nil {
		panic(err)
	}
	fmt.Println(cluster.URL())
	_, _ = io.Copy(io.Discard, os.Stdin) // until the test ends
}

func must(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func connectApart(t *testing.T) *remora.Client {
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), serveVariable+"=1"), os.Stderr
	_, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the context has killed it
	url, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	client, err := remora.Connect(t.Context(), strings.TrimSpace(url))
	must(t, err)
	t.Cleanup(client.Close)
	return client
}

// A row that is returned takes two allocations. The rest must not grow with the rows.
func TestAllocations(t *testing.T) {
	const rows, list = 2000, 100
	ctx, client, shape := t.Context(), connectApart(t), bench.Usual.WithRows(rows)
	shape.Regions = 2
	must(t, bench.Load(ctx, client, shape))
	table := client.Table(bench.Table)
	w, err := writer.Open(ctx, client, bench.Table, writer.Config{MemoryOnly: true})
	must(t, err)
	defer func() { must(t, w.Close(ctx)) }()

	var (
		gets   []hbase.Get
		puts   []*hbase.Mutation
		values = hbase.Values{"d:a": []byte("1"), "d:b": []byte("2")}
	)
	for i := range list {
		gets, puts = append(gets, hbase.Get{Key: bench.Key(i)}), append(puts, hbase.NewPut(bench.Key(i)).Set("d:a", []byte("1")))
	}
	borrow := func(scan hbase.Scan) error {
		for _, err := range table.ScanBorrowed(ctx, scan) {
			must(t, err)
		}
		return nil
	}
	for _, c := range []struct {
		name string
		most float64
		call func() error
	}{
		{"a get", 2, func() error { _, err := table.Get(ctx, gets[0].Key); return err }},
		{"a put of values", 2, func() error { return table.Put(ctx, gets[0].Key, values) }},
		{"a put that is built", 0, func() error { return table.Apply(ctx, puts[0]) }},
		{"a list of gets", 2*list + 20, func() error { _, err := table.ReadMany(ctx, gets...); return err }},
		{"a batch", 25, func() error { _, err := table.Batch(ctx, puts...); return err }},
		{"a buffered put", 0, func() error { return w.Add(ctx, puts[0]) }},
		{"a short borrowed scan", 16, func() error { return borrow(hbase.Scan{Limit: 50}) }},
		{"a whole borrowed scan", 60, func() error { return borrow(hbase.Scan{}) }},
		{"a whole scan", 2*rows + 60, func() error {
			for _, err := range table.Scan(ctx, hbase.Scan{}) {
				must(t, err)
			}
			return nil
		}},
	} {
		if got := testing.AllocsPerRun(100, func() { must(t, c.call()) }); got > c.most {
			t.Errorf("%s makes %v allocations, and should make at most %v", c.name, got, c.most)
		}
	}
}
