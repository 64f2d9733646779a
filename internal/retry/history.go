package retry

import (
	"context"
	"errors"
	"fmt"

	"github.com/remora-hbase/remora/hbase"
)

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

// Record adds a failed attempt to a history, and to what the next Backoff answers.
// It returns the rule for it.
func (b *Budget) Record(h *History, err error) Rule {
	rule := Classify(err)
	if rule.Retry && recurs(err) {
		rule.Retry, h.suspicious = !h.suspicious, true
	}
	if rule.Wait > 0 && rule.Wait >= b.left() {
		rule.Retry = false
	}
	if h.Attempts, h.final = h.Attempts+1, !rule.Retry; rule.Retry {
		b.setback.add(rule, err)
	}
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

// Named says which call an error ended.
func Named(op, table string, err error) error {
	if err == nil {
		return nil
	}
	e := AsOpError(err)
	e.Op, e.Table = op, table
	if errors.Is(e.Err, hbase.ErrClosed) {
		e.Step, e.Server = "", ""
	}
	return e
}
