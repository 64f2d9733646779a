//go:build !realhbase

package integration

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/remora-hbase/remora/remoratest"
)

// cluster is shared by every test, each of which makes its own tables.
var cluster *remoratest.Cluster

// scannerLease is short, so that a test can outlast it.
const scannerLease = 2 * time.Second

func TestMain(m *testing.M) {
	var err error
	if cluster, err = remoratest.New(remoratest.Config{ScannerLease: scannerLease}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer cluster.Close()
	m.Run()
}

func atLeast(release string) bool { return release <= clusterRelease() }

func clusterRelease() string { return "2.6.4" }
func clusterURL() string     { return cluster.URL() }
func registryURL() string    { return "hbase+rpc://" + cluster.Addr() }

func moveRegion(_ testing.TB, table, key string)   { cluster.MoveRegion(table, key) }
func splitRegion(_ testing.TB, table, key string)  { cluster.SplitRegion(table, key) }
func mergeRegions(_ testing.TB, table, key string) { cluster.MergeRegions(table, key) }
