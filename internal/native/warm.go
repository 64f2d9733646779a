package native

import (
	"context"
	"time"

	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/rpc"
)

// dialPatience is how long Warm waits for its sockets. A server that is down must
// not keep a program from starting.
const dialPatience = time.Second

// Warm implements driver.Transport.
func (t *Transport) Warm(ctx context.Context, tables []string) error {
	ctx, cancel := t.WithDeadline(ctx)
	defer cancel()
	var dials []func(retry.Limit)
	for _, name := range tables {
		table, err := t.locator.Table(name)
		if err != nil {
			return retry.Named("warm", name, err)
		}
		var servers []*rpc.Server
		b := t.cfg.Retry.Start(ctx, t.cfg.Attempt.Meta)
		if err := b.Do(func(limit retry.Limit) (err error) {
			servers, err = table.Fill(b.Searching(limit))
			return err
		}); err != nil {
			return retry.Named("warm", name, err)
		}
		for _, s := range servers {
			dials = append(dials, s.Warm())
		}
	}
	limit := retry.Within(ctx, dialPatience)
	for _, wait := range dials {
		wait(limit)
	}
	return nil
}
