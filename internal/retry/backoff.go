package retry

import (
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"time"

	"golang.org/x/time/rate"
)

// maxPauses is how many times its first length a pause can grow to.
const maxPauses = 50

// LongestPause returns the wait after a call's nth failure, before jitter takes
// off up to half.
func LongestPause(first time.Duration, n int) time.Duration {
	return min(first, time.Hour) * min(time.Duration(1)<<min(n-1, 10), maxPauses)
}

// A QuorumError means that no ZooKeeper server could be read.
type QuorumError struct{ Err error }

func (e QuorumError) Error() string { return e.Err.Error() }
func (e QuorumError) Unwrap() error { return e.Err }

// A setback sums up the failures of one round of attempts.
type setback struct {
	failed, pause, busy, quorum bool
	// settled means that finding a region again would not mend some failure.
	settled bool
	// wait is the longest that a server has asked for.
	wait   time.Duration
	server string
	cause  error
}

func (s *setback) add(rule Rule, err error) {
	_, quorum := errors.AsType[QuorumError](err)
	*s = setback{
		failed: true, pause: s.pause || !rule.AtOnce, busy: s.busy || rule.Busy, quorum: s.quorum || quorum,
		settled: s.settled || !rule.Relocate, wait: max(s.wait, rule.Wait), server: AsOpError(err).Server, cause: err,
	}
}

// Backoff waits before the next attempt, as the failures recorded since the last
// call require, and reports whether there is to be one.
//
// If it is not nil, found waits within a limit until the regions that failed have
// been found again, and reports whether they were. That cuts the pause short.
func (b *Budget) Backoff(found func(Limit) bool) bool {
	s, p := b.setback, b.policy
	b.setback = setback{}
	if !s.failed || b.Err() != nil {
		return b.Err() == nil
	}
	if s.quorum && p.ZooKeeperAttempts > 0 {
		if b.quorumFailures++; b.quorumFailures == p.ZooKeeperAttempts {
			return false
		}
	} else if b.failures++; b.failures == p.Attempts {
		return false
	}
	n := b.failures + b.quorumFailures
	if p.Observe != nil {
		p.Observe(b.ctx, n, s.cause)
	}
	pause := LongestPause(p.Pause, n)
	switch {
	case s.quorum && p.ZooKeeperPause > 0:
		pause = p.ZooKeeperPause
	case s.busy:
		pause = max(pause, LongestPause(p.OverloadPause, n))
	case !s.pause && n == 1: // only a first failure skips the pause, so no loop can spin
		return true
	}
	for wait := s.wait; ; wait, pause = 0, max(pause, rationPause) {
		limit := b.within(wait + pause - rand.N(pause/2+1))
		if found == nil || s.settled {
			limit.Wait(nil)
		} else if found(limit) {
			break
		}
		if b.Err() != nil || p.Ration.allow(s.server) {
			break
		}
	}
	return b.Err() == nil
}

// A client makes at most this many retries a second after failures at one server,
// and a burst of twice as many. A call that finds none left pauses again, which
// costs it no attempt.
const (
	rationRate  = 500
	rationPause = 100 * time.Millisecond
)

// A Ration is the budget of retries that a client's calls share. Servers are
// hashed to its parts, so that one's failures seldom slow another's retries.
type Ration [64]*rate.Limiter

// NewRation returns a full Ration.
func NewRation() *Ration {
	var r Ration
	for i := range r {
		r[i] = rate.NewLimiter(rationRate, 2*rationRate)
	}
	return &r
}

func (r *Ration) allow(server string) bool {
	return r == nil || r[crc32.ChecksumIEEE([]byte(server))%uint32(len(r))].Allow()
}
