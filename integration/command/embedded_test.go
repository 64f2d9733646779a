//go:build unix && !realhbase

package command

import (
	"testing"

	"github.com/remora-hbase/remora/remoratest"
)

var cluster *remoratest.Cluster

func startCluster() (err error) {
	cluster, err = remoratest.New(remoratest.Config{})
	return err
}

func stopCluster() { cluster.Close() }

func openScanners(*testing.T) (int, error) { return cluster.OpenScanners(), nil }

// freeze stops both region servers from answering.
func freeze(*testing.T) (thaw func()) {
	first, second := cluster.FreezeServer(0), cluster.FreezeServer(1)
	return func() {
		first()
		second()
	}
}
