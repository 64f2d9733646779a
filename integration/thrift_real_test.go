//go:build realhbase

package integration

import (
	"context"
	"testing"
	"time"

	"github.com/remora-hbase/remora/internal/realhbase"
)

// stockIdle is how long the stock servers keep an idle socket, in place of their minute.
const stockIdle = 1500 * time.Millisecond

var stockServers = map[int]*realhbase.Daemon{}

// thriftServer returns the address of a stock server, which the tests share.
func thriftServer(t testing.TB, api int) string {
	t.Helper()
	if stockServers[api] == nil {
		stockServers[api] = startStock(t, realhbase.ThriftOptions{API: api, Idle: stockIdle})
	}
	return stockServers[api].Addr()
}

func startStock(t testing.TB, opts realhbase.ThriftOptions) *realhbase.Daemon {
	t.Helper()
	if cluster.Release != realhbase.Version && cluster.Release != realhbase.Releases[0] {
		t.Skip("stock Thrift servers are run only for the default release and the oldest")
	}
	d, err := cluster.StartThrift(context.WithoutCancel(t.Context()), opts)
	must(t, err)
	return d
}
