package integration

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/faultproxy"
	"github.com/remora-hbase/remora/telemetry"
)

func TestHooksFollowEachOperation(t *testing.T) {
	name := createTable(t)
	var seen []string
	client := connect(t, func(cfg *remora.Config) {
		cfg.Hooks.Operation = func(ctx context.Context, op telemetry.Operation) (context.Context, func(telemetry.Outcome)) {
			return ctx, func(o telemetry.Outcome) {
				seen = append(seen, fmt.Sprintf("%s%s %t of %d: %d rows, %d failed", op.Name, op.Key, op.Table == name, op.Batch, o.Rows, o.Failed))
			}
		}
	})
	table, ctx := client.Table(name), t.Context()
	fill(t, table, []string{"a", "b", "c"})
	_, _ = table.Get(ctx, "absent")
	_, _ = table.GetMany(ctx, []string{"a", "b", "absent"})
	_ = table.Put(ctx, "a", values("nope:q=1"))
	scanKeys(t, table, hbase.Scan{Start: "b"})
	for _, err := range table.Scan(ctx, hbase.Scan{}) {
		must(t, err)
		break
	}
	_, _ = admin.New(client).DescribeTable(ctx, name)
	equal(t, "operations", seen, []string{
		"batch true of 3: 0 rows, 0 failed", "get true of 0: 0 rows, 0 failed", "get_many true of 3: 2 rows, 0 failed", "put true of 0: 0 rows, 1 failed",
		"scan true of 0: 2 rows, 0 failed", "scan true of 0: 1 rows, 0 failed", "describe_table true of 0: 0 rows, 0 failed",
	})
}

type traceKey struct{}

// The long header takes the request's own past what one byte can measure.
func TestTraceContextReachesTheServer(t *testing.T) {
	name, state := createTable(t), strings.Repeat("s", 300)
	client, tap := tapped(t, viaRegistry, func(cfg *remora.Config) {
		cfg.Hooks.Operation = func(ctx context.Context, op telemetry.Operation) (context.Context, func(telemetry.Outcome)) {
			return context.WithValue(ctx, traceKey{}, op.Name), func(telemetry.Outcome) {}
		}
		cfg.Hooks.Trace = func(ctx context.Context) map[string]string {
			op, _ := ctx.Value(traceKey{}).(string)
			return map[string]string{"traceparent": op, "tracestate": state}
		}
	})
	var (
		mu     sync.Mutex
		traced = map[string]bool{}
	)
	tap.SetHook(func(e *faultproxy.Exchange) faultproxy.Verdict {
		mu.Lock()
		defer mu.Unlock()
		if headers := e.Header.GetTraceInfo().GetHeaders(); headers["traceparent"] != "" && headers["tracestate"] == state && e.Exception == nil {
			traced[headers["traceparent"]] = true
		}
		return faultproxy.Forward
	})
	table := client.Table(name)
	fill(t, table, []string{"a", "b"})
	must(t, getFilled(t.Context(), table, "a"))
	equal(t, "keys", scanKeys(t, table, hbase.Scan{}), []string{"a", "b"})
	_, err := admin.New(client).ListTables(t.Context())
	must(t, err)
	mu.Lock()
	defer mu.Unlock()
	equal(t, "traced operations", traced, map[string]bool{"batch": true, "get": true, "scan": true, "list_tables": true})
}
