// Package retry holds a call's one deadline, and the rules for trying again
// within it.
package retry

import (
	"context"
	"time"
)

// A Policy is the limits that every call of a client shares.
type Policy struct {
	// Timeout bounds a call whose context has no deadline.
	Timeout time.Duration
	// MetaTimeout, unless it is zero, bounds a call's search for its region.
	MetaTimeout time.Duration
	// Pause is the first wait between attempts, and OverloadPause the first after
	// a server has said that it is busy.
	Pause, OverloadPause time.Duration
	// Attempts caps the attempts. Zero leaves that to the deadline.
	Attempts int
	// These two stand in for Attempts and Pause while ZooKeeper cannot be reached,
	// unless they are zero.
	ZooKeeperAttempts int
	ZooKeeperPause    time.Duration

	// Ration, unless it is nil, paces the retries of all calls together.
	Ration *Ration
	// Observe, unless it is nil, is told of each failure that another attempt will follow.
	Observe func(ctx context.Context, attempt int, cause error)
}

// WithDeadline gives a context that has no deadline the policy's timeout.
func (p *Policy) WithDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, ok := ctx.Deadline(); ok {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, p.Timeout)
}

// A Budget is the time and the attempts that one call has left. It is a plain
// value rather than a derived context, which would cost a timer and several
// allocations on every call.
type Budget struct {
	ctx     context.Context
	policy  *Policy
	attempt time.Duration
	// searchEnd is set while the call is looking for its region under MetaTimeout.
	deadline, searchEnd time.Time

	failures, quorumFailures int
	setback                  setback
}

// Start begins a call, each of whose attempts may take the given time.
func (p *Policy) Start(ctx context.Context, attempt time.Duration) Budget {
	b := Budget{ctx: ctx, policy: p, attempt: attempt}
	b.Renew()
	return b
}

// Renew starts the timeout afresh, for a scan that has heard from its server.
// It cannot extend the context's deadline.
func (b *Budget) Renew() {
	var ok bool
	if b.deadline, ok = b.ctx.Deadline(); !ok {
		b.deadline = time.Now().Add(b.policy.Timeout)
	}
}

// Attempt returns the limit of an attempt that starts now, or false if the call
// has ended.
func (b *Budget) Attempt() (Limit, bool) {
	left := time.Until(b.deadline)
	return Limit{b.ctx, b.deadline.Add(min(b.attempt-left, 0))}, left > 0 && b.ctx.Err() == nil
}

// Searching narrows an attempt's limit for a lookup. MetaTimeout runs from the
// first call to it until Found.
func (b *Budget) Searching(limit Limit) Limit {
	if b.policy.MetaTimeout == 0 {
		return limit
	}
	if b.searchEnd.IsZero() {
		b.searchEnd = time.Now().Add(b.policy.MetaTimeout)
	}
	return limit.Before(b.searchEnd)
}

// Found ends a search.
func (b *Budget) Found() { b.searchEnd = time.Time{} }

// within returns a limit of d from now, or less if the call ends sooner.
func (b *Budget) within(d time.Duration) Limit {
	limit := Within(b.ctx, d).Before(b.deadline)
	if b.searchEnd.IsZero() {
		return limit
	}
	return limit.Before(b.searchEnd)
}

// left returns the time until the call ends.
func (b *Budget) left() time.Duration {
	if b.searchEnd.IsZero() {
		return time.Until(b.deadline)
	}
	return min(time.Until(b.deadline), time.Until(b.searchEnd))
}

// Err returns the context error that has ended the call, or nil.
func (b *Budget) Err() error {
	if err := b.ctx.Err(); err != nil {
		return err
	}
	if b.left() <= 0 {
		return context.DeadlineExceeded
	}
	return nil
}

// Sleep waits for d, and reports whether the call has time left.
func (b *Budget) Sleep(d time.Duration) bool {
	b.within(d).Wait(nil)
	return b.Err() == nil
}

// Do calls attempt until it succeeds, fails for good or the budget is spent.
func (b *Budget) Do(attempt func(Limit) error) error {
	var h History
	for limit, ok := b.Attempt(); ok; limit, ok = b.Attempt() {
		err := attempt(limit)
		if err == nil {
			return nil
		}
		if !b.Record(&h, err).Retry || !b.Backoff(nil) {
			break
		}
	}
	return b.Failure(&h)
}
