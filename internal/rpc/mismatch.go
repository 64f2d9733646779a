package rpc

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
)

var (
	errHungUp        = errors.New("the server closed the connection")
	errLoginRequired = fmt.Errorf("%w: use the cluster's hbase-site.xml, or set kerberos=true", hbase.ErrLoginRequired)
)

// isMismatch reports whether an error needs a change of configuration.
func isMismatch(err error) bool {
	return errors.Is(err, hbase.ErrLoginRequired) || errors.Is(err, hbase.ErrLoginFailed) || errors.Is(err, hbase.ErrProtection) ||
		errors.Is(err, hbase.ErrTLS) || errors.Is(err, errors.ErrUnsupported)
}

// diagnose explains the failure of a connection that has yet to be answered, and makes it
// final if it is a mismatch.
func diagnose(err error) error {
	e, _ := errors.AsType[*hbase.ServerError](err)
	switch {
	case isMismatch(err):
	case e != nil && strings.Contains(e.Message, "Authentication is required"):
		err = fmt.Errorf("%w (%w)", errLoginRequired, err)
	case e != nil && (strings.Contains(e.Message, "impersonate") || strings.Contains(e.Message, "for super-user")):
		err = fmt.Errorf("%w: the cluster must allow this proxy_user in its hadoop.proxyuser settings (%w)", hbase.ErrAccessDenied, err)
	default:
		return hungUp(err)
	}
	return retry.Final(err)
}

// cannotDecode reports whether a server failed before it had read a request's cells.
func cannotDecode(e *hbase.ServerError) bool {
	return strings.Contains(e.Message, "unable to read call parameter")
}

// hungUp is the cause when the server closes a socket. It does not wrap io.EOF: a caller
// must never take it for the end of a scan.
func hungUp(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errHungUp
	}
	return err
}
