package thrift

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
)

const (
	// A call holds at most this many rows, and about this many bytes unless it has only one
	// row. That is well within a framed server's default limit.
	maxRows, maxBytes = 1000, 1 << 20
	// width is how many calls one list makes at once.
	width = 8
)

// A rowList is gets or mutations, by index, each of which needs its own outcome in errs.
type rowList struct {
	table  string
	errs   []error
	writes bool
	// check returns an item's size, or why it cannot be sent.
	check    func(i int) (size int, _ error)
	together func(i, j int) bool
	send     func(ctx context.Context, part []int) error
}

// inCalls sends a list in few calls. Thrift has one error for a whole call, so where that
// may be one item's fault, each is sent again by itself.
func (t *transport) inCalls(ctx context.Context, l rowList) {
	parts := l.divide()
	if len(l.errs) > 1 {
		var cancel context.CancelFunc
		ctx, cancel = t.WithDeadline(ctx)
		defer cancel()
		ctx, cancel = t.whileServed(ctx, l.table)
		defer cancel()
		defer func() {
			for i, err := range l.errs {
				if why, ok := errors.AsType[*hbase.OpError](context.Cause(ctx)); ok && errors.Is(err, context.Canceled) {
					l.errs[i] = &hbase.OpError{Step: why.Step, Server: why.Server, Attempts: 1, Err: why.Err, OutcomeUnknown: errors.Is(err, hbase.ErrOutcomeUnknown)}
				}
			}
		}()
	}
	inParallel(len(parts), func(n int) {
		part := parts[n]
		err := l.send(ctx, part)
		if err == nil {
			return
		}
		if len(part) == 1 || !mayBeOnesFault(err) {
			// Whatever the server answers, it may have applied some of a list.
			e := retry.AsOpError(err)
			e.OutcomeUnknown = e.OutcomeUnknown || l.writes && len(part) > 1 && (errors.Is(err, hbase.ErrServerBusy) || errors.Is(err, hbase.ErrTableDisabled))
			for _, i := range part {
				l.errs[i] = e
			}
			return
		}
		inParallel(len(part), func(n int) {
			if err := l.send(ctx, part[n:n+1]); err != nil {
				// A refusal would have come the first time too, and anything else says nothing of that.
				e := retry.AsOpError(err)
				e.OutcomeUnknown = e.OutcomeUnknown || l.writes && !mayBeOnesFault(err)
				l.errs[part[n]] = e
			}
		})
	})
}

// whileServed returns a context that ends, with that cause, if a list is slow because its table
// is disabled or gone. A server says so at once for one row, but retries a list for minutes.
func (t *transport) whileServed(ctx context.Context, table string) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(patience, func() {
		t.pool.spawn(func() {
			_, err := t.exists(ctx, table, &hbase.Get{Key: "\x00"})
			if errors.Is(err, hbase.ErrTableDisabled) || errors.Is(err, hbase.ErrTableNotFound) {
				cancel(err)
			}
		})
	})
	return ctx, func() {
		timer.Stop()
		cancel(nil)
	}
}

func mayBeOnesFault(err error) bool {
	_, answered := errors.AsType[*hbase.ServerError](err)
	return errors.Is(err, hbase.ErrTooLarge) || errors.Is(err, errors.ErrUnsupported) ||
		answered && !errors.Is(err, hbase.ErrTableNotFound) && !errors.Is(err, hbase.ErrTableDisabled) && !errors.Is(err, hbase.ErrServerBusy)
}

// divide checks the items, and puts those that pass into calls.
func (l *rowList) divide() (parts [][]int) {
	// recent bounds the search for a call that an item can join.
	const recent = 8
	var sizes []int
	for i := range l.errs {
		var size int
		if size, l.errs[i] = l.check(i); l.errs[i] != nil {
			continue
		}
		n := max(len(parts)-recent, 0)
		for n < len(parts) && (len(parts[n]) == maxRows || sizes[n]+size > maxBytes || !l.together(parts[n][0], i)) {
			n++
		}
		if n == len(parts) {
			parts, sizes = append(parts, nil), append(sizes, 0)
		}
		parts[n], sizes[n] = append(parts[n], i), sizes[n]+size
	}
	return parts
}

// inParallel calls f(0) to f(n-1), a few at a time.
func inParallel(n int, f func(int)) {
	if n == 1 {
		f(0)
		return
	}
	var (
		next    atomic.Int64
		workers sync.WaitGroup
	)
	for range min(n, width) {
		workers.Go(func() {
			for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
				f(i - 1)
			}
		})
	}
	workers.Wait()
}

func pick[T hbase.Get | *hbase.Mutation](all []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for i, index := range indexes {
		picked[i] = all[index]
	}
	return picked
}
