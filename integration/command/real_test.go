//go:build unix && realhbase

package command

import (
	"context"
	"testing"

	"github.com/remora-hbase/remora/internal/realhbase"
)

var cluster *realhbase.Cluster

func startCluster() (err error) {
	// A scanner that was left open must outlast the test that looks for it.
	cluster, err = realhbase.Start(context.Background(), realhbase.Options{Site: map[string]string{"hbase.client.scanner.timeout.period": "600000"}})
	return err
}

func stopCluster() { cluster.Stop() }

func openScanners(t *testing.T) (int, error) { return cluster.OpenScanners(t.Context()) }

// freeze stops the region servers from answering.
func freeze(t *testing.T) (thaw func()) {
	for _, d := range cluster.RegionServers {
		must(t, d.Pause())
	}
	return func() {
		for _, d := range cluster.RegionServers {
			must(t, d.Resume())
		}
	}
}
