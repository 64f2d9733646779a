//go:build !realhbase

package integration

import (
	"testing"

	"github.com/remora-hbase/remora/gateway"
)

func thriftServer(t testing.TB, api int) string {
	return startGateway(t, connect(t), gateway.Config{API: api})
}
