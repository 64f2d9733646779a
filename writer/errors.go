package writer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/record"
)

// Errors to test for with [errors.Is].
var (
	// ErrFull means that Add found no room in memory or in the journal.
	ErrFull = errors.New("the write buffer is full")
	// ErrClosed means that the Writer has been closed.
	ErrClosed = errors.New("the writer is closed")
	// ErrClockSkew means that this machine's clock is too far from the servers'.
	ErrClockSkew = errors.New("the clocks disagree")
	// ErrDamaged means that some of a journal could not be read. The rest is replayed.
	ErrDamaged = errors.New("the journal is damaged")
)

// A Failure is a write that has been given up.
type Failure struct {
	// Mutation is the write, with its stamp. Tag is what AddTagged was given.
	Mutation *hbase.Mutation
	Tag      int64
	Err      error
	// SetAside means that the journal keeps it, for "remora journal" to show.
	SetAside bool

	size int
}

// An Error is what Flush or Close has to report. It wraps the first failure's cause,
// Cause and Damage.
type Error struct {
	// Failed counts the writes given up since the last Flush. Failures lists them,
	// unless Config.OnFailure, or another Flush at the same time, has been given them.
	Failed   int
	Failures []Failure
	// Pending counts the writes that were still unacknowledged when the wait ended, and
	// Cause says why. After Flush the Writer goes on trying them. After Close they are
	// in the journal.
	Pending int
	Cause   error
	// Damage matches ErrDamaged, if Open found any.
	Damage error

	first Failure
}

func (e *Error) Error() string {
	var parts []string
	if e.Failed > 0 {
		parts = append(parts, fmt.Sprintf("%d buffered writes failed, the first to row %.100q: %v", e.Failed, e.first.Mutation.Key, e.first.Err))
	}
	if e.Pending > 0 {
		parts = append(parts, fmt.Sprintf("%d buffered writes are not yet acknowledged: %v", e.Pending, e.Cause))
	}
	if e.Damage != nil {
		parts = append(parts, e.Damage.Error())
	}
	return strings.Join(parts, "; ")
}

func (e *Error) Unwrap() (errs []error) {
	for _, err := range []error{e.first.Err, e.Cause, e.Damage} {
		if err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

// A report is what has gone wrong since the last Flush.
type report struct {
	failed   int
	first    Failure
	failures []Failure
	// held is what failures count against MaxMemory.
	held   int
	damage error
}

// notify is called without w.mu.
func (w *Writer) notify(failures []Failure) {
	if w.cfg.OnFailure != nil && len(failures) > 0 {
		w.reporting.Lock()
		defer w.reporting.Unlock()
		for _, f := range failures {
			w.cfg.OnFailure(f)
		}
	}
}

func (w *Writer) noteFailures(failures []Failure) {
	r := &w.report
	for _, f := range failures {
		if r.failed++; r.failed == 1 {
			r.first = f
		}
		if w.stats.Failed++; w.cfg.OnFailure == nil {
			held := f.size + 8*record.Overhead // it is decoded, and has an error
			r.failures, r.held, w.stats.BytesHeld = append(r.failures, f), r.held+held, w.stats.BytesHeld+held
		}
	}
}

// takeReport returns nil if there is nothing to report. since is w.reported from when the
// caller began to wait, so that calls which overlap all hear of a failure.
func (w *Writer) takeReport(since, pending int, cause error) error {
	r := w.report
	w.report, w.stats.BytesHeld = report{}, w.stats.BytesHeld-r.held
	if w.reported += r.failed; r.failed > 0 {
		w.sample = r.first
	}
	e := &Error{Failed: w.reported - since, Failures: r.failures, Pending: pending, Cause: cause, Damage: r.damage}
	if w.announce(); e.Failed > 0 {
		e.first = w.sample
	} else if pending == 0 && r.damage == nil {
		return nil
	}
	return e
}
