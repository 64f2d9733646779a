package thrift

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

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
	errs   []error
	writes bool
	// check returns an item's size, or why it cannot be sent.
	check    func(i int) (size int, _ error)
	together func(i, j int) bool
	send     func(ctx context.Context, part []int) error
}

// inCalls sends a list in few calls. Thrift has one error for a whole call, so where that
// may be one item's fault, each is sent again by itself.
func (c *caller) inCalls(ctx context.Context, l rowList) {
	parts := l.divide()
	if len(l.errs) > 1 {
		var cancel context.CancelFunc
		ctx, cancel = c.WithDeadline(ctx)
		defer cancel()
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
