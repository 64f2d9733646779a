package retry

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/remora-hbase/remora/hbase"
)

// A Rule says what an attempt's failure means.
type Rule struct {
	// Retry means that another attempt may succeed.
	Retry bool
	// AtOnce means that a first retry need not pause.
	AtOnce bool
	// Relocate means that the region may be somewhere else.
	Relocate bool
	// Refused means that the server did not apply the request.
	Refused bool
	// Overflow means that the action did not fit in a Multi's reply. That is no
	// failure, and resending it costs no attempt.
	Overflow bool
	// Own means that inside a Multi the error is this action's, and cannot
	// have been caused by a neighbour.
	Own bool
	// Busy means that the server is overloaded, and Throttled that a quota is used
	// up for the next Wait.
	Busy, Throttled bool
	Wait            time.Duration
}

var (
	moved     = Rule{Retry: true, AtOnce: true, Relocate: true, Refused: true, Own: true}
	starting  = Rule{Retry: true, Relocate: true, Refused: true, Own: true}
	busy      = Rule{Retry: true, Refused: true, Own: true, Busy: true}
	throttled = Rule{Retry: true, Refused: true, Own: true, Throttled: true}
	resend    = Rule{Retry: true, AtOnce: true, Refused: true, Own: true}
	overflow  = Rule{Retry: true, AtOnce: true, Refused: true, Own: true, Overflow: true}
	goingDown = Rule{Retry: true, Relocate: true, Own: true}
	broken    = Rule{Retry: true, AtOnce: true, Relocate: true, Own: true}
	hopeless  = Rule{Refused: true, Own: true}
	rejected  = Rule{Refused: true}
	obscure   = Rule{Retry: true, Relocate: true}
)

// Only the concrete class of an exception travels, so subclasses are listed too.
var rules = map[string]Rule{
	"NotServingRegionException": moved,
	"RegionMovedException":      moved,
	"WrongRegionException":      moved,

	"RegionOpeningException":       starting,
	"ServerNotRunningYetException": starting,
	"PleaseHoldException":          starting,
	"MasterNotRunningException":    starting,

	"RegionTooBusyException":   busy,
	"CallQueueTooBigException": busy,
	"CallDroppedException":     busy,
	"RpcThrottlingException":   throttled,
	"ThrottlingException":      throttled,

	"MultiActionResultTooLarge": overflow,
	"RetryImmediatelyException": overflow,

	// The server marks these do-not-retry, meaning not with the same scanner.
	"UnknownScannerException":        resend,
	"LeaseException":                 resend,
	"OutOfOrderScannerNextException": resend,
	"ScannerResetException":          resend,

	"RegionServerStoppedException": goingDown,
	"RegionServerAbortedException": goingDown,
	"DamagedWALException":          goingDown,
	"MasterStoppedException":       goingDown,

	"NoSuchColumnFamilyException": hopeless,
	"FailedSanityCheckException":  hopeless,

	"NamespaceExistException":       hopeless,
	"SnapshotExistsException":       hopeless,
	"SnapshotDoesNotExistException": hopeless,

	"DoNotRetryIOException":  rejected,
	"AccessDeniedException":  rejected,
	"RequestTooBigException": rejected,
	"RowTooBigException":     rejected,
}

func causedBy(e *hbase.ServerError, classes ...string) bool {
	return slices.ContainsFunc(classes, func(class string) bool { return strings.Contains(e.Stack, "\nCaused by: java.lang."+class) })
}

// recurs reports whether an error is likely to come back at every attempt, as
// when a filter throws, though once may be an accident.
func recurs(err error) bool {
	e, ok := errors.AsType[*hbase.ServerError](err)
	return errors.Is(err, hbase.ErrMalformedReply) || ok && rules[e.Name()] == Rule{} &&
		causedBy(e, "NullPointerException", "IndexOutOfBoundsException", "ArrayIndexOutOfBoundsException", "NegativeArraySizeException")
}

// A final error is one that no retry can mend.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// Final marks an error as not worth retrying.
func Final(err error) error { return final{err} }

// Classify returns the rule for a failed attempt.
func Classify(err error) Rule {
	if _, ok := errors.AsType[final](err); ok {
		return hopeless
	}
	if e, ok := errors.AsType[*hbase.ServerError](err); ok {
		if rule, known := rules[e.Name()]; known {
			if rule.Throttled {
				rule.Wait = quotaWait(e.Message)
			}
			return rule
		}
		// A bad argument comes back as a plain IOException around its cause.
		if e.DoNotRetry || causedBy(e, "IllegalArgumentException", "NumberFormatException", "ClassNotFoundException") {
			return rejected
		}
		return obscure
	}
	switch {
	case errors.Is(err, hbase.ErrClosed):
		return Rule{Own: true}
	case errors.Is(err, hbase.ErrOverloaded):
		return hopeless
	case errors.Is(err, hbase.ErrTooLarge):
		return Rule{}
	case errors.Is(err, hbase.ErrMalformedReply):
		return obscure
	}
	return broken
}
