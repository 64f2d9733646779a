package telemetry

import (
	"context"
	"errors"

	"github.com/remora-hbase/remora/hbase"
)

var errorTypes = []struct {
	err  error
	name string
}{
	{context.Canceled, "canceled"},
	{context.DeadlineExceeded, "timeout"},
	{hbase.ErrLoginRequired, "login_required"},
	{hbase.ErrLoginFailed, "login_failed"},
	{hbase.ErrProtection, "protection"},
	{hbase.ErrTLS, "tls"},
	{hbase.ErrTableNotFound, "table_not_found"},
	{hbase.ErrTableDisabled, "table_disabled"},
	{hbase.ErrInvalid, "invalid"},
	{hbase.ErrTooLarge, "too_large"},
	{hbase.ErrMalformedReply, "malformed_reply"},
	{hbase.ErrValueLost, "value_lost"},
	{hbase.ErrOverloaded, "overloaded"},
	{hbase.ErrClosed, "closed"},
	{errors.ErrUnsupported, "unsupported"},
}

// ErrorType names the kind of an error, from a small set that holds no key or value: a
// word such as "timeout", a server's exception such as "RegionTooBusyException", or else
// the [hbase.Step] that failed. It returns "" for nil.
func ErrorType(err error) string {
	if err == nil {
		return ""
	}
	for _, t := range errorTypes {
		if errors.Is(err, t.err) {
			return t.name
		}
	}
	if e, ok := errors.AsType[*hbase.ServerError](err); ok {
		return e.Name()
	}
	if e, ok := errors.AsType[*hbase.OpError](err); ok && e.Step != "" {
		return string(e.Step)
	}
	return "other"
}
