package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/kerberos"
)

// getTicket logs in to the realm, if Kerberos is on, and reports whether to go on.
func (e *exam) getTicket() bool {
	return !e.cfg.Kerberos.Enabled || e.step("kerberos", "", func(ctx context.Context) Finding {
		ticket, err := kerberos.Check(ctx, e.cfg.Kerberos)
		if err == nil {
			f := passed(fmt.Sprintf("a ticket until %s, from %s", ticket.Expires.UTC().Format(time.RFC3339), ticket.Source))
			f.Target = ticket.Principal
			return f
		}
		fix := "check that krb5.conf names the realm's KDC, and that this machine can reach it."
		switch {
		case errors.Is(err, kerberos.ErrClockSkew):
			fix = "run NTP here and on the KDC."
		case errors.Is(err, hbase.ErrLoginFailed):
			fix = "run kinit, or set principal and keytab. 'klist -k KEYTAB' shows a keytab's principals."
		}
		if e.cfg.Kerberos.AllowSimple {
			return warned(err.Error(), fix)
		}
		return failed(err.Error(), fix)
	})
}

// logIn makes the first request to a server, which is when it checks who the client is.
func (e *exam) logIn(ctx context.Context) Finding {
	_, err := e.client.Table(locate.MetaTable).Exists(ctx, "remora doctor")
	if err == nil {
		return passed("the cluster accepts this client")
	}
	addr := e.client.Transport().ServerOf(locate.MetaTable, "")
	if op, ok := errors.AsType[*hbase.OpError](err); ok {
		addr = cmp.Or(op.Server, addr)
	}
	f := diagnoseLogin(err)
	if f.Verdict == "" {
		f = e.diagnoseServer(addr, err)
		f.Step = cmp.Or(f.Step, "meta")
	}
	f.Target = addr
	return f
}

// diagnoseLogin returns no finding unless an error is one of security.
func diagnoseLogin(err error) Finding {
	var fix string
	switch {
	case errors.Is(err, hbase.ErrLoginRequired):
		fix = "the cluster is secured. Run kinit, and pass its hbase-site.xml with --site, which has hbase.security.authentication and the servers' principals."
	case errors.Is(err, hbase.ErrLoginFailed):
		fix = "take the servers' principals from their hbase-site.xml, and check that their clocks are within 5 minutes of this machine's."
	case errors.Is(err, hbase.ErrProtection):
		fix = "give hbase.security.authentication and hbase.rpc.protection the values that they have in the servers' hbase-site.xml."
	case errors.Is(err, hbase.ErrTLS):
		fix = "pass the cluster's hbase-site.xml with --site, or set tls as the servers have it. With TLS, tls_ca must hold their CA, and tls_cert a certificate that they accept."
	case errors.Is(err, hbase.ErrAccessDenied):
		fix = "have an administrator grant this user access, or log in as another."
	default:
		return Finding{}
	}
	f := failed(cause(err), fix)
	f.Step = "login"
	return f
}

// diagnoseServer explains the failure of a request to a region server whose port is open.
func (e *exam) diagnoseServer(addr string, err error) Finding {
	if _, answered := errors.AsType[*hbase.ServerError](err); answered {
		return failed(cause(err), "if the cluster is starting or moving regions, try again. Otherwise read this server's log, and the master's.")
	}
	if f := e.wrongPort(addr, rpcPort, err); f.Step == "login" {
		return f
	} else if f.Verdict != "" {
		f.Fix = "the name that this server advertises leads somewhere else from this machine. Check DNS, the hosts file and any forwarded ports."
		return f
	}
	return failed(cause(err), "the port is open, but HBase does not answer. Look in the server's log for a long pause or full queues.")
}
