//go:build realhbase

package integration

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/faultproxy"
)

// Far more gets are merged than the quota could ever admit in one request.
func TestCallsWaitOutAQuota(t *testing.T) {
	if cluster.Release == "2.4.17" || atLeast("3") {
		t.Skip("this release stops reading its quotas once a table has been dropped")
	}
	name := createTable(t)
	fill(t, connect(t).Table(name), []string{"r"})
	client, tap := tapped(t)
	table := client.Table(name)
	refusals := tap.count(func(e *faultproxy.Exchange) bool {
		return strings.Contains(e.Exception.GetExceptionClassName()+string(e.Result), "Throttling")
	})
	java(t, "throttle", name, "20", "SECONDS")
	eventually(t, func() error {
		together(t, 60, func(int) error { return getFilled(t.Context(), table, "r") })
		if refusals.Load() == 0 {
			return errors.New("the quota is not in force")
		}
		return nil
	})

	// A wait that outlasts the deadline is not begun.
	java(t, "throttle", name, "1", "HOURS")
	eventually(t, func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		defer cancel()
		err := getFilled(ctx, table, "r")
		if err == nil {
			return errors.New("the quota is not in force")
		}
		wantErr(t, err, hbase.ErrServerBusy)
		equal(t, "interrupted", details(t, err).Interrupt != nil, false)
		return nil
	})
}
