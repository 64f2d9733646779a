package thrift

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	apache "github.com/apache/thrift/lib/go/thrift"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/thriftwire"
	"github.com/remora-hbase/remora/internal/wire"
)

// failureOf returns the error that a reply holds, if any, and whether a write may have been
// applied all the same. The server has done its own retrying, so only a busy one is asked again.
func failureOf(reply thriftwire.Reply, method, subject, server string) (unknown bool, _ error) {
	if r := reply.Refusal; r != nil {
		switch r.TypeId() {
		case apache.UNKNOWN_METHOD, apache.MISSING_RESULT:
			return r.TypeId() == apache.MISSING_RESULT, retry.Final(unsupported("the Thrift server is too old for " + method))
		case apache.PROTOCOL_ERROR:
			return false, retry.Final(wire.Exception("org.apache.thrift.protocol.TProtocolException", r.Error(), server))
		}
		return true, retry.Final(wire.Exception("org.apache.thrift.TApplicationException", r.Error()+"; the Thrift server's log has the cause", server))
	}
	thrown := reply.Thrown
	if thrown == nil {
		return false, nil
	}
	class, retried := classOf(thrown, method, subject)
	e := wire.Exception(class, thrown.Message, server)
	e.DoNotRetry = thrown.CanRetry != nil && !*thrown.CanRetry || thrown.Field != thriftwire.IOError ||
		errors.Is(e, hbase.ErrTableNotFound) || errors.Is(e, hbase.ErrTableDisabled)
	rule := retry.Classify(e)
	unknown = !rule.Refused || retried || strings.Contains(thrown.Message, hbase.ErrOutcomeUnknown.Error())
	if rule.Busy && !unknown || rule.Retry && strings.Contains(method, "canner") && rule.Refused {
		return false, e
	}
	return unknown, retry.Final(e)
}

var javaException = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w.$]*[A-Z]\w*Exception\b`) })

// wrappers are the exceptions that say less than their causes.
var wrappers = []string{
	"IOException", "RetriesExhaustedException", "RetriesExhaustedWithDetailsException", "RemoteWithExtrasException",
	"RemoteException", "ServiceException", "ExecutionException", "UncheckedIOException",
}

// classOf finds a failure's Java class, which Thrift 1 gives in a stack trace and Thrift 2
// often leaves out. retried means that the server's own client had made several attempts.
func classOf(thrown *thriftwire.Thrown, method, subject string) (class string, retried bool) {
	text := thrown.Message[:min(len(thrown.Message), 8<<10)]
	retried = strings.Contains(text, "Failed after attempts=") || strings.Contains(text, "callTimeout=")
	bare := text == subject || "default:"+text == subject
	switch {
	case thrown.Field == thriftwire.TableExists || bare && method == "createTable":
		return "TableExistsException", false
	case bare && method == "enableTable", bare && method == "deleteTable", bare && method == "truncateTable":
		return "TableNotDisabledException", false // the table is known to exist
	case bare, strings.Contains(text, "table does not exist"), strings.Contains(text, "' was not found, got: "):
		return "TableNotFoundException", false
	case strings.HasSuffix(text, " is disabled."):
		return "TableNotEnabledException", false
	case strings.EqualFold(text, "scanner ID is invalid") || strings.EqualFold(text, "Invalid scanner Id"):
		return "UnknownScannerException", false
	}
	for _, found := range javaException().FindAllString(text, -1) {
		if !slices.Contains(wrappers, found[strings.LastIndexByte(found, '.')+1:]) {
			return found, retried
		}
	}
	if thrown.Field == thriftwire.BadArgument {
		class = "java.lang.IllegalArgumentException"
	}
	return cmp.Or(class, "java.io.IOException"), retried
}
