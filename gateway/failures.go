package gateway

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/thriftwire"
)

const exceptions = "org.apache.hadoop.hbase."

// exception returns an error that a client sees under one of HBase's classes.
func exception(class, format string, args ...any) error { //nolint:forbidigo // the signature is fmt's
	return &hbase.ServerError{Class: exceptions + class, Message: fmt.Sprintf(format, args...), DoNotRetry: true}
}

var errReadOnly = exception("DoNotRetryIOException", "the gateway is in read-only mode")

// classes are the Java classes that the stock server would name. Programs look for them in
// a message.
var classes = []struct {
	err  error
	name string
}{
	{hbase.ErrTableNotFound, exceptions + "TableNotFoundException"},
	{hbase.ErrTableExists, exceptions + "TableExistsException"},
	{hbase.ErrTableDisabled, exceptions + "TableNotEnabledException"},
	{hbase.ErrNamespaceNotFound, exceptions + "NamespaceNotFoundException"},
	{hbase.ErrInvalid, "java.lang.IllegalArgumentException"},
	{hbase.ErrTooLarge, exceptions + "DoNotRetryIOException"},
	{errors.ErrUnsupported, "java.lang.UnsupportedOperationException"},
	{hbase.ErrOverloaded, exceptions + "CallQueueTooBigException"},
}

// failed returns the reply for an error. It never says that a write which may have been
// applied can be retried.
func failed(err error, f flags) reply {
	class, message, canRetry := "java.io.IOException", err.Error(), true
	if e, ok := errors.AsType[*hbase.ServerError](err); ok {
		class, canRetry = e.Class, retry.Classify(e).Retry
		message = strings.TrimPrefix(message, e.Name()+": ")
	} else if errors.Is(err, context.DeadlineExceeded) {
		class = exceptions + "exceptions.TimeoutIOException"
	}
	for _, c := range classes {
		if errors.Is(err, c.err) {
			class, canRetry = c.name, c.err == hbase.ErrOverloaded //nolint:errorlint // a key of the table
			break
		}
	}
	if unknown := hbase.ErrOutcomeUnknown; errors.Is(err, unknown) {
		if canRetry = false; !strings.Contains(message, unknown.Error()) {
			message += " (" + unknown.Error() + ")"
		}
	}
	// Some clients decode a message strictly.
	failure := &thriftwire.Failure{Message: strings.ToValidUTF8(class+": "+message, "?")}
	switch {
	case errors.Is(err, errUnknownScanner):
		return &thriftwire.Failed{BadArgument: &thriftwire.Failure{Message: err.Error()}}
	case f&creates != 0 && errors.Is(err, hbase.ErrTableExists):
		return &thriftwire.Failed{TableExists: &thriftwire.Failure{Message: "table name already in use"}}
	case f&picky != 0 && (errors.Is(err, hbase.ErrInvalid) || errors.Is(err, hbase.ErrTooLarge)):
		return &thriftwire.Failed{BadArgument: failure}
	}
	failure.CanRetry = &canRetry
	return &thriftwire.Failed{Io: failure}
}
