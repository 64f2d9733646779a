package main

import (
	"io"
	"testing"
	"time"

	"github.com/tsuna/gohbase"

	"github.com/remora-hbase/remora/internal/bench"
	"github.com/remora-hbase/remora/remoratest"
)

// Each workload checks every result.
func TestGohbaseWorksAgainstTheEmbeddedCluster(t *testing.T) {
	const rows = 2000
	cluster := remoratest.Start(t, remoratest.Config{})
	if err := bench.Create(t.Context(), cluster.Client()); err != nil {
		t.Fatal(err)
	}
	c := client{gohbase.NewClient(cluster.Addr(), gohbase.FlushInterval(1))}
	defer c.hbase.Close()
	if err := bench.Fill(t.Context(), c, rows); err != nil {
		t.Fatal(err)
	}
	for _, workload := range []string{"mixed", "mget", "scan", "short-scan"} {
		if _, err := bench.Run(t.Context(), c, bench.Options{Workload: workload, Callers: 2, Rows: rows, Duration: time.Second}, io.Discard); err != nil {
			t.Errorf("%s: %v", workload, err)
		}
	}
}
