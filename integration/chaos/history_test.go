//go:build realhbase

package chaos

import (
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/anishathalye/porcupine"
)

type verb int

const (
	read verb = iota
	write
	increment
	swap
)

// An event is one call on one cell. A missing cell holds "".
type event struct {
	cell cell
	verb verb
	// value is what was read or written, or a counter's new value. A swap writes it
	// if the cell holds old, and applied says whether it did.
	old, value string
	applied    bool
	// maybe marks an attempt that had no answer, and so may have been applied.
	maybe bool
}

// outcomes returns what the cell can hold after the event, or nothing if the event
// cannot follow that state.
func (e event) outcomes(state string) []string {
	next, possible := e.value, true
	switch e.verb {
	case read:
		possible = state == e.value
	case write:
	case increment:
		n, _ := strconv.Atoi(state) // a missing counter is zero
		next = strconv.Itoa(n + 1)
		possible = next == e.value
	case swap:
		if possible = e.applied == (state == e.old); state != e.old {
			next = state
		}
	}
	if e.maybe {
		return []string{state, next}
	} else if possible {
		return []string{next}
	}
	return nil
}

// untyped is how porcupine takes states, inputs and outputs.
type untyped = any //nolint:forbidigo // see above

var model = (&porcupine.NondeterministicModel{
	Init: func() []untyped { return []untyped{""} },
	Step: func(state, input, _ untyped) (next []untyped) {
		for _, s := range input.(event).outcomes(state.(string)) {
			next = append(next, s)
		}
		return next
	},
}).ToModel()

// A history is every event, by cell.
type history struct {
	start time.Time
	mu    sync.Mutex
	cells map[cell][]porcupine.Operation
}

func (h *history) add(e event, from, to time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.cells[e.cell] = append(h.cells[e.cell], porcupine.Operation{Input: e, Call: int64(from.Sub(h.start)), Return: int64(to.Sub(h.start))})
}

// violations names the cells whose events fit no order, with the events around the
// first that does not fit.
func (h *history) violations() (found []string) {
	for c, ops := range h.cells {
		verdict, info := porcupine.CheckOperationsVerbose(model, ops, 2*time.Minute)
		if verdict == porcupine.Ok {
			continue
		}
		text, fitted := fmt.Sprintf("cell %v is %s:", c, verdict), 0
		for _, order := range info.PartialLinearizations()[0] {
			fitted = max(fitted, len(order))
		}
		slices.SortFunc(ops, func(a, b porcupine.Operation) int { return int(a.Call - b.Call) })
		for _, op := range ops[max(fitted-6, 0):min(fitted+4, len(ops))] {
			text += fmt.Sprintf("\n  %v to %v: %+v", time.Duration(op.Call), time.Duration(op.Return), op.Input)
		}
		found = append(found, text)
	}
	return found
}
