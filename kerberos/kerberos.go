// Package kerberos logs a client in to a secure cluster, in pure Go.
//
//	cfg, err := remora.ParseConfig("") // with HBASE_CONF_DIR set, as for Java
//	cfg.Kerberos.Provider = kerberos.Provider
//	client, err := remora.ConnectConfig(ctx, cfg)
//
// [remora.KerberosConfig] has the settings. Tickets are renewed in the background for as
// long as the client is open.
package kerberos

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
)

// Errors that match [hbase.ErrLoginFailed] can also match one of these.
var (
	ErrClockSkew = errors.New("the clocks are too far apart")
	ErrExpired   = errors.New("the ticket has expired")
)

// Provider is the value for [remora.KerberosConfig.Provider]. It reads krb5.conf and the
// credentials, and leaves the KDC until the first connection.
func Provider(cfg remora.KerberosConfig, log *slog.Logger) (driver.Authenticator, error) {
	c, err := newClient(cfg, log)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// A Ticket describes a login to the realm.
type Ticket struct {
	Principal string
	// Source names the credentials, such as "keytab /etc/app.keytab".
	Source  string
	Expires time.Time
}

// Check logs in to the realm, and to no server.
func Check(ctx context.Context, cfg remora.KerberosConfig) (Ticket, error) {
	c, err := newClient(cfg, slog.New(slog.DiscardHandler))
	if err != nil {
		return Ticket{}, err
	}
	tgt, err := c.grantingTicket(ctx, nil)
	if err != nil {
		return Ticket{}, err
	}
	return Ticket{Principal: c.name.String(), Source: c.credentials.String(), Expires: tgt.end}, nil
}

// failed marks an error that will not pass by waiting.
func failed(err error) error { return fmt.Errorf("%w: %w", hbase.ErrLoginFailed, err) }

var (
	errDamaged = errors.New("it is damaged")
	// errWrongServer means that another of the server's possible names may work, and
	// errStaleTicket that a new ticket-granting ticket may.
	errWrongServer = errors.New("it is not the server's principal")
	errStaleTicket = errors.New("the ticket-granting ticket was refused")
	errWrongKey    = errors.New("the key does not match the KDC's")
)

// A marked error also matches its mark, which adds nothing to its text.
type marked struct{ mark, err error }

func (m marked) Error() string   { return m.err.Error() }
func (m marked) Unwrap() []error { return []error{m.mark, m.err} }

// guarded runs a decoder of gokrb5's, many of which panic on short input.
func guarded(decode func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errDamaged
		}
	}()
	return decode()
}
