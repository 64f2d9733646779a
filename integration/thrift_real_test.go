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
		d, err := cluster.StartThrift(context.WithoutCancel(t.Context()), realhbase.ThriftOptions{API: api, Idle: stockIdle})
		must(t, err)
		stockServers[api] = d
	}
	return stockServers[api].Addr()
}
