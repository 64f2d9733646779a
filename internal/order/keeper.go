// Package order makes a client's writes to a row take effect in the order that
// it made them.
//
// HBase orders writes by millisecond timestamps, and a delete hides every put up
// to its own. So a put that follows a delete within the same millisecond is
// lost, and so is one anywhere in the same request. An increment or append is
// stamped at least a millisecond after the value that it builds on, so a busy
// counter runs ahead of the clock and outranks later puts and deletes.
package order

import (
	"context"
	"fmt"
	"time"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
)

type keeper struct {
	driver.Transport
	leads *leads
}

// Keep wraps a transport so that each row's writes keep their order, inside
// MutateMany too.
func Keep(t driver.Transport) driver.Transport { return &keeper{Transport: t, leads: newLeads()} }

func (k *keeper) Mutate(ctx context.Context, table string, m *hbase.Mutation) (row hbase.Row, err error) {
	if wait := k.leads.wait(table, m); wait > 0 {
		var cancel context.CancelFunc
		ctx, cancel = k.WithDeadline(ctx)
		defer cancel()
		if err := hold(ctx, table, m, wait); err != nil {
			return row, err
		}
	}
	row, err = k.Transport.Mutate(ctx, table, m)
	k.leads.note(table, m, err)
	return row, err
}

func (k *keeper) Atomic(ctx context.Context, table string, c *hbase.Condition, ms []*hbase.Mutation) (row hbase.Row, applied bool, err error) {
	ctx, cancel := k.WithDeadline(ctx)
	defer cancel()
	for _, m := range ms {
		if err := hold(ctx, table, m, k.leads.wait(table, m)); err != nil {
			return row, false, err
		}
	}
	if row, applied, err = k.Transport.Atomic(ctx, table, c, ms); applied || err != nil {
		for _, m := range ms {
			k.leads.note(table, m, err)
		}
	}
	return row, applied, err
}

// send applies mutations that are all for different rows.
func (k *keeper) send(ctx context.Context, table string, ms []*hbase.Mutation) []hbase.Result {
	var (
		longest time.Duration
		refused map[int]error
		ready   = ms
	)
	for i, m := range ms {
		wait := k.leads.wait(table, m)
		if wait > 0 && refused == nil {
			var cancel context.CancelFunc
			ctx, cancel = k.WithDeadline(ctx)
			defer cancel()
			refused, ready = map[int]error{}, ms[:i:i]
		}
		if err := outlasts(ctx, table, m, wait); err != nil {
			refused[i] = err
		} else if longest = max(longest, wait); refused != nil {
			ready = append(ready, m)
		}
	}
	if longest > 0 {
		retry.Within(ctx, longest).Wait(nil) // if cancelled, the transport says so for each
	}
	results := k.Transport.MutateMany(ctx, table, ready)
	for i, m := range ready {
		k.leads.note(table, m, results[i].Err)
	}
	if len(refused) == 0 {
		return results
	}
	all := make([]hbase.Result, len(ms))
	for i := range all {
		if all[i].Err = refused[i]; all[i].Err == nil {
			all[i], results = results[0], results[1:]
		}
	}
	return all
}

// hold waits until a mutation can be sent. If the context ends first, the
// transport reports that.
func hold(ctx context.Context, table string, m *hbase.Mutation, wait time.Duration) error {
	err := outlasts(ctx, table, m, wait)
	if err == nil && wait > 0 {
		retry.Within(ctx, wait).Wait(nil)
	}
	return err
}

// outlasts fails a mutation at once if its wait would pass the deadline.
func outlasts(ctx context.Context, table string, m *hbase.Mutation, wait time.Duration) error {
	if wait <= tick {
		return nil
	}
	if deadline, _ := ctx.Deadline(); time.Until(deadline) > wait {
		return nil
	}
	return &hbase.OpError{
		Op: m.Kind.String(), Table: table, Step: hbase.StepQueue, Interrupt: context.DeadlineExceeded,
		Err: fmt.Errorf("rapid increments or appends have put a timestamp in row %.100q %v ahead of the clock, "+
			"and until that has passed this would have no effect", m.Key, wait.Round(time.Millisecond)),
	}
}
