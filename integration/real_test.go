//go:build realhbase

package integration

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/remora-hbase/remora/internal/realhbase"
)

var long = flag.Bool("long", false, "run the million-row, differential and chaos tests at their full size")

var release = flag.String("release", realhbase.Version, "the HBase release to test: "+strings.Join(realhbase.Releases, ", "))

// sized returns how much work a test does.
func sized(short, full int) int {
	if *long {
		return full
	}
	return short
}

// cluster is shared by every test, each of which makes its own tables.
var cluster *realhbase.Cluster

// scannerLease is short, so that a test can outlast it.
const scannerLease = 4 * time.Second

func TestMain(m *testing.M) {
	flag.Parse()
	var err error
	cluster, err = realhbase.Start(context.Background(), realhbase.Options{Release: *release, Site: map[string]string{
		"hbase.client.scanner.timeout.period":  fmt.Sprint(scannerLease.Milliseconds()),
		"hbase.quota.enabled":                  "true",
		"hbase.quota.refresh.period":           "1000",
		"hbase.server.thread.wakefrequency":    "500",
		"hbase.server.scanner.max.result.size": fmt.Sprint(16 << 20),
	}})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer cluster.Stop()
	m.Run()
}

func java(t testing.TB, command string, args ...string) []string {
	t.Helper()
	words, err := cluster.Java(command, args...)
	must(t, err)
	return words
}

func regionOf(t testing.TB, table, key string) realhbase.Region {
	t.Helper()
	r, err := cluster.RegionOf(table, key)
	must(t, err)
	return r
}

// atLeast reports whether the cluster's release is no older than one such as "2.4".
func atLeast(release string) bool { return cluster.AtLeast(release) }

// onDefaultRelease skips a comparison with the release that the embedded cluster and the
// Java client of these tests follow.
func onDefaultRelease(t testing.TB) {
	t.Helper()
	if cluster.Release != realhbase.Version {
		t.Skipf("this compares with HBase %s", realhbase.Version)
	}
}

func clusterRelease() string { return cluster.Release }
func clusterURL() string     { return cluster.URL() }
func registryURL() string    { return cluster.RegistryURL() }

func moveRegion(t testing.TB, table, key string) {
	t.Helper()
	must(t, cluster.Move(regionOf(t, table, key)))
}

func splitRegion(t testing.TB, table, key string) {
	t.Helper()
	must(t, cluster.Split(table, key))
}

// mergeRegions merges the region that holds a key with the next.
func mergeRegions(t testing.TB, table, key string) {
	t.Helper()
	first := regionOf(t, table, key)
	must(t, cluster.Merge(first, regionOf(t, table, first.End)))
}
