package native

import (
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

// judge reports whether a seat's outcome is final, and if not prepares its retry.
func (r *runner) judge(s *seat) (final bool) {
	if s.pin != nil && (s.Err == nil || repeatedNonce(s.Err)) {
		// A server answers a repeated nonce by reading the row, and that can show the
		// increments that others have made since.
		s.Outcome = wire.Outcome{Err: withOutcome(at(s.location, hbase.ErrValueLost), true)}
		return true
	}
	if s.Err == nil {
		if len(s.Row.Cells) == 0 || s.Row.Key == s.key {
			return true
		}
		s.Err = at(s.location, wire.Malformed("the answer is for another row"))
	}
	rule, class := retry.Classify(s.Err), s.Action.Class
	if s.Sent && mayHaveApplied(s, rule) {
		s.history.Unknown = true
		if class == wire.Nonced && s.pin == nil {
			s.pin, s.pinned = s.location, time.Now()
		}
	}
	if s.Merged && (rule.Overflow || !rule.Own && (class <= wire.Write || !s.Ran)) {
		// The Multi is at fault and not the action, or it may be. Sent alone,
		// the action gets a verdict of its own.
		s.alone, s.history.Last = !rule.Overflow, s.Err
		return false
	}
	r.losses.add(&r.budget, s.Err, locate.Probe{Key: s.key}, s.location)
	if s.history.Unknown && (class == wire.Once || class == wire.Nonced && rule.Refused && rule.Relocate) {
		// No other server knows the nonce.
		s.Err = retry.Finally(s.Err)
	}
	// A quota counts a Multi's actions together, and may never have room for them all.
	s.alone = s.alone || rule.Throttled
	if rule = r.budget.Record(&s.history, s.Err); !rule.Retry {
		s.Outcome = wire.Outcome{Err: r.budget.Failure(&s.history)}
		return true
	}
	return false
}

// mayHaveApplied reports whether an attempt that was sent, and failed, may still
// have changed the row.
func mayHaveApplied(s *seat, rule retry.Rule) bool {
	switch {
	case s.Action.Class == wire.Read:
		return false
	case !rule.Refused:
		return true
	case s.Action.Class == wire.Write: // an error late in a run of puts is reported for them all
		return s.Ran && rule.Retry && !rule.Overflow
	}
	return s.Merged && !s.Ran && !rule.Own // a whole Multi can fail after its first increments
}
