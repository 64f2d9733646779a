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
	shape := bench.Usual.WithRows(2000)
	cluster := remoratest.Start(t, remoratest.Config{})
	if err := bench.Create(t.Context(), cluster.Client(), shape); err != nil {
		t.Fatal(err)
	}
	c := client{gohbase.NewClient(cluster.Addr(), gohbase.FlushInterval(1)), shape.Qualifiers()}
	defer c.hbase.Close()
	if err := bench.Fill(t.Context(), c, shape); err != nil {
		t.Fatal(err)
	}
	for _, workload := range []string{"mixed", "mget", "scan", "short-scan", "cas", "increment"} {
		if _, err := bench.Run(t.Context(), c, bench.Options{Workload: workload, Callers: 2, Shape: shape, Duration: time.Second}, io.Discard); err != nil {
			t.Errorf("%s: %v", workload, err)
		}
	}
}
