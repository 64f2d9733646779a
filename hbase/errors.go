package hbase

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Errors to test for with [errors.Is]. A call that ran out of time also
// matches [context.DeadlineExceeded], and a cancelled one [context.Canceled].
// What the cluster is too old for matches [errors.ErrUnsupported].
var (
	// ErrRowNotFound means that the row has no cell that the read selects.
	// HBase does not tell that from a row that does not exist.
	ErrRowNotFound = errors.New("row not found")

	ErrTableNotFound     = errors.New("table not found")
	ErrTableExists       = errors.New("table already exists")
	ErrTableDisabled     = errors.New("table is disabled")
	ErrFamilyNotFound    = errors.New("column family not found")
	ErrNamespaceNotFound = errors.New("namespace not found")
	ErrNamespaceExists   = errors.New("namespace already exists")
	ErrSnapshotNotFound  = errors.New("snapshot not found")
	ErrSnapshotExists    = errors.New("snapshot already exists")
	ErrAccessDenied      = errors.New("access denied")

	// ErrLoginRequired means that the cluster requires Kerberos, and the client is
	// not configured for it. Such an error also matches ErrAccessDenied.
	ErrLoginRequired = errors.New("the cluster requires a Kerberos login")
	// ErrLoginFailed means that the client has no usable credentials, or that the KDC
	// or a server refused them.
	ErrLoginFailed = errors.New("the Kerberos login failed")
	// ErrProtection means that a server does not offer the protection that the
	// client is configured for, or offers no Kerberos at all.
	ErrProtection = errors.New("the protection does not match")
	// ErrTLS means that one side wants TLS and the other does not, or that a
	// certificate was refused.
	ErrTLS = errors.New("TLS failed")

	// ErrInvalid means that the request was refused before it was sent.
	ErrInvalid = errors.New("invalid request")
	// ErrTooLarge means that a key, cell, request or reply is past its limit.
	ErrTooLarge = errors.New("too large")
	// ErrMalformedReply means that a server's answer does not follow the
	// protocol.
	ErrMalformedReply = errors.New("malformed reply")
	// ErrOutcomeUnknown means that a failed write was sent, and may have been
	// applied or may still be. A failed write that does not match it was not
	// applied.
	ErrOutcomeUnknown = errors.New("the write may have been applied")
	// ErrValueLost means that an increment or append was applied, exactly once,
	// but that the reply with its new value was lost. So that it is never taken
	// for a write to repeat, such an error also matches ErrOutcomeUnknown.
	ErrValueLost = errors.New("the write was applied once, but its new value was lost with a reply")
	// ErrOverloaded means that the client refused the call, because too much is
	// in progress or too many calls wait for a server that has stopped answering.
	ErrOverloaded = errors.New("overloaded")
	// ErrServerBusy means that a server's last answer was that it is overloaded,
	// or that a quota is used up.
	ErrServerBusy = errors.New("the server is busy")
	// ErrClosed means that the client has been closed.
	ErrClosed = errors.New("client is closed")
)

// A Step is a stage in the life of a call.
type Step string

// The steps, in the order that a first call takes them.
const (
	StepZooKeeper Step = "zookeeper"   // asking ZooKeeper for meta or the master
	StepRegistry  Step = "registry"    // asking the RPC registry for the same
	StepMeta      Step = "meta lookup" // finding a row's region in hbase:meta
	StepConnect   Step = "connect"     // dialling a server
	StepQueue     Step = "queue"       // waiting for a turn to send
	StepRequest   Step = "request"     // waiting for the reply, or the reply itself
	StepProcedure Step = "procedure"   // waiting for the master to finish a change
)

// An OpError is the failure of a call: what was asked, where it last failed,
// and why.
type OpError struct {
	Op    string // "get", "put", "scan", "create" and so on
	Table string
	// Step and Server say where Err arose. Both are empty if the call failed
	// before it began.
	Step   Step
	Server string
	// Attempts is the number of times the call was tried.
	Attempts int
	// Err is the last real cause, even if the call went on to time out.
	Err error
	// Interrupt is [context.DeadlineExceeded] or [context.Canceled] if that
	// ended the call, and otherwise nil.
	Interrupt error
	// OutcomeUnknown makes the error match [ErrOutcomeUnknown].
	OutcomeUnknown bool
}

func (e *OpError) Error() string {
	var parts []string
	add := func(words ...string) {
		if s := strings.TrimSpace(strings.Join(words, " ")); s != "" {
			parts = append(parts, s)
		}
	}
	add(e.Op, e.Table)
	add(e.ending())
	add(string(e.Step), e.Server)
	if e.Err != nil {
		add(e.Err.Error())
	}
	text := strings.Join(parts, ": ")
	if e.OutcomeUnknown && !errors.Is(e.Err, ErrValueLost) {
		text += " (" + ErrOutcomeUnknown.Error() + ")"
	}
	return text
}

func (e *OpError) ending() string {
	var how string
	switch {
	case errors.Is(e.Interrupt, context.DeadlineExceeded):
		how = "deadline exceeded"
	case e.Interrupt != nil:
		how = "canceled"
	case e.Attempts > 1:
		how = "failed"
	}
	if e.Attempts > 1 {
		how += fmt.Sprintf(" after %d attempts", e.Attempts)
	}
	return how
}

// Unwrap returns Err and Interrupt, where set.
func (e *OpError) Unwrap() []error {
	var errs []error
	for _, err := range []error{e.Err, e.Interrupt} {
		if err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

// Is reports whether target is [ErrOutcomeUnknown] and applies to e.
func (e *OpError) Is(target error) bool {
	return e.OutcomeUnknown && target == ErrOutcomeUnknown
}

// A ServerError is a Java exception that a server returned.
type ServerError struct {
	// Class is the exception's full class name.
	Class string
	// Message is the first line of its text, and Stack is all of it.
	Message, Stack string
	// Server is the host and port that returned it.
	Server string
	// DoNotRetry is the server's advice that the request cannot succeed.
	DoNotRetry bool
}

// Name returns the class without its package or outer class, which differ
// between releases.
func (e *ServerError) Name() string {
	return e.Class[strings.LastIndexAny(e.Class, ".$")+1:]
}

func (e *ServerError) Error() string {
	if e.Message == "" {
		return e.Name()
	}
	if strings.HasPrefix(e.Message, "Insufficient permissions") {
		return e.Name() + ": " + e.Message + "; an administrator must grant the user that right"
	}
	return e.Name() + ": " + e.Message
}

// Is matches the errors of this package that stand for a Java class.
func (e *ServerError) Is(target error) bool {
	return target != nil && sentinels[e.Name()] == target ||
		target == errors.ErrUnsupported && strings.Contains(e.Stack, "ClassNotFoundException: org.apache.hadoop.hbase.filter.")
}

var sentinels = map[string]error{
	"TableNotFoundException":        ErrTableNotFound,
	"TableExistsException":          ErrTableExists,
	"TableNotEnabledException":      ErrTableDisabled,
	"NoSuchColumnFamilyException":   ErrFamilyNotFound,
	"NamespaceNotFoundException":    ErrNamespaceNotFound,
	"NamespaceExistException":       ErrNamespaceExists,
	"SnapshotDoesNotExistException": ErrSnapshotNotFound,
	"SnapshotExistsException":       ErrSnapshotExists,
	"AccessDeniedException":         ErrAccessDenied,
	"RequestTooBigException":        ErrTooLarge,
	"RowTooBigException":            ErrTooLarge,
	"RegionTooBusyException":        ErrServerBusy,
	"CallQueueTooBigException":      ErrServerBusy,
	"CallDroppedException":          ErrServerBusy,
	"RpcThrottlingException":        ErrServerBusy,
	"ThrottlingException":           ErrServerBusy,
}
