package retry

import (
	"context"
	"errors"
	"time"
)

// ErrNoAnswer is the cause of an attempt that ended by waiting too long, or by
// being cancelled.
var ErrNoAnswer = errors.New("no answer")

// A Limit says when one attempt must stop waiting.
type Limit struct {
	Ctx      context.Context
	Deadline time.Time
}

// Within returns a limit of d from now.
func Within(ctx context.Context, d time.Duration) Limit { return Limit{ctx, time.Now().Add(d)} }

// Before returns the limit, brought forward to t if that is sooner.
func (l Limit) Before(t time.Time) Limit {
	if t.Before(l.Deadline) {
		l.Deadline = t
	}
	return l
}

// Wait reports whether done was signalled before the limit.
func (l Limit) Wait(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
	}
	timer := time.NewTimer(time.Until(l.Deadline))
	defer timer.Stop()
	select {
	case <-done:
		return true
	case <-l.Ctx.Done():
	case <-timer.C:
	}
	return false
}
