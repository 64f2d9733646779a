// Package retry holds a call's one deadline, and the rules for trying again
// within it.
package retry

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/remora-hbase/remora/hbase"
)

// A Policy is the limits that every call of a client shares.
type Policy struct {
	// Timeout bounds a call whose context has no deadline.
	Timeout time.Duration
	// RPCTimeout bounds one attempt.
	RPCTimeout time.Duration
	// Pause is the first wait between attempts.
	Pause time.Duration
	// Attempts caps the attempts. Zero leaves that to the deadline.
	Attempts int
}

// A Budget is the time and the attempts that one call has left. It is a plain
// value rather than a derived context, which would cost a timer and several
// allocations on every call.
type Budget struct {
	ctx      context.Context
	policy   *Policy
	deadline time.Time
	failures int
}

// Start begins a call.
func (p *Policy) Start(ctx context.Context) Budget {
	b := Budget{ctx: ctx, policy: p}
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
	return Limit{b.ctx, b.deadline.Add(min(b.policy.RPCTimeout-left, 0))}, left > 0 && b.ctx.Err() == nil
}

// Err returns the context error that has ended the call, or nil.
func (b *Budget) Err() error {
	if err := b.ctx.Err(); err != nil {
		return err
	}
	if time.Until(b.deadline) <= 0 {
		return context.DeadlineExceeded
	}
	return nil
}

// Backoff counts a failed attempt and waits before the next, unless that is to
// follow at once. It reports whether there is to be a next.
func (b *Budget) Backoff(atOnce bool) bool {
	b.failures++
	if b.failures == b.policy.Attempts || b.Err() != nil {
		return false
	}
	// Only a first failure skips the pause, so no loop can spin.
	if atOnce && b.failures == 1 {
		return true
	}
	longest := max(time.Second, b.policy.Pause)
	pause := min(min(b.policy.Pause, time.Hour)<<min(b.failures-1, 20), longest)
	return b.Sleep(pause - rand.N(pause/2+1))
}

// Sleep waits for d, and reports whether the call has time left.
func (b *Budget) Sleep(d time.Duration) bool {
	Limit{b.ctx, time.Now().Add(min(d, time.Until(b.deadline)))}.Wait(nil)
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
		rule := b.Record(&h, err)
		if !rule.Retry || !b.Backoff(rule.AtOnce) {
			break
		}
	}
	return b.Failure(&h)
}

// A History is what has gone wrong for one call, or one action of a batch.
type History struct {
	// Attempts counts the failed attempts, and Last is the latest real cause.
	Attempts int
	Last     error
	// Unknown is set once an attempt may have been applied.
	Unknown bool

	final      bool
	suspicious bool
}

// Record adds a failed attempt to a history, and returns the rule for it.
func (b *Budget) Record(h *History, err error) Rule {
	rule := Classify(err)
	if rule.Retry && recurs(err) {
		rule.Retry, h.suspicious = !h.suspicious, true
	}
	h.Attempts++
	h.final = !rule.Retry
	if h.Last != nil && errors.Is(err, ErrNoAnswer) && b.Err() != nil {
		// The deadline cut this attempt short, which says less than the
		// failure that used up the time.
		if earlier := AsOpError(h.Last); !errors.Is(earlier.Err, ErrNoAnswer) {
			earlier.Err = fmt.Errorf("%w; then %s", earlier.Err, err.Error())
			err = earlier
		}
	}
	h.Last = err
	return rule
}

// Failure returns the error for a call that ends with the given history.
func (b *Budget) Failure(h *History) *hbase.OpError {
	e := AsOpError(h.Last)
	e.Attempts, e.OutcomeUnknown = h.Attempts, e.OutcomeUnknown || h.Unknown
	unanswered := errors.Is(e.Err, ErrNoAnswer)
	if !h.final || unanswered {
		e.Interrupt = b.Err()
	}
	if e.Interrupt == nil && unanswered {
		e.Interrupt = context.DeadlineExceeded // the last allowed attempt timed out
	}
	return e
}

// AsOpError returns err as an OpError that the caller may alter. Errors are
// shared between calls, so an OpError is copied.
func AsOpError(err error) *hbase.OpError {
	if e, ok := err.(*hbase.OpError); ok { //nolint:errorlint // unwrapping would drop the outer text
		return new(*e)
	}
	return &hbase.OpError{Err: err}
}

// Finally is Final for an error that already says where it arose.
func Finally(err error) error {
	e := AsOpError(err)
	e.Err = Final(e.Err)
	return e
}

// At says where an error arose, replacing any place that it had.
func At(step hbase.Step, server string, err error) error {
	e := AsOpError(err)
	e.Step, e.Server = step, server
	return e
}
