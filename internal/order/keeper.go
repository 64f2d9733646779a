// Package order makes a client's writes to a row take effect in the order that
// it made them.
//
// HBase orders writes by millisecond timestamps, and a delete hides every put up
// to its own. So a put that follows a delete within the same millisecond is
// lost, and so is one anywhere in the same request.
package order

import (
	"context"
	"time"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
)

type keeper struct {
	driver.Transport
	timeout time.Duration
	deletes recent
}

// Keep wraps a transport so that each row's writes keep their order, inside
// MutateMany too. The timeout bounds a batch whose context has no deadline.
func Keep(t driver.Transport, timeout time.Duration) driver.Transport {
	return &keeper{Transport: t, timeout: timeout}
}

func (k *keeper) Mutate(ctx context.Context, table string, m *hbase.Mutation) error {
	time.Sleep(k.waitFor(m))
	err := k.Transport.Mutate(ctx, table, m)
	k.note(m)
	return err
}

// send applies mutations that are all for different rows.
func (k *keeper) send(ctx context.Context, table string, ms []*hbase.Mutation) []hbase.Result {
	var wait time.Duration
	for _, m := range ms {
		wait = max(wait, k.waitFor(m))
	}
	time.Sleep(wait)
	results := k.Transport.MutateMany(ctx, table, ms)
	for _, m := range ms {
		k.note(m)
	}
	return results
}

// waitFor is never more than a tick, so waiting need not watch the context.
func (k *keeper) waitFor(m *hbase.Mutation) time.Duration {
	if m == nil || m.Kind == hbase.KindDelete {
		return 0
	}
	return k.deletes.wait(m.Key)
}

// note records even a delete that failed, since it may have been applied.
func (k *keeper) note(m *hbase.Mutation) {
	if m != nil && m.Kind == hbase.KindDelete {
		k.deletes.add(m.Key)
	}
}
