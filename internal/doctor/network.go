package doctor

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/remora-hbase/remora/hbase"
)

// cause returns an error's text without the call and the server, which a finding names.
func cause(err error) string {
	if e, ok := errors.AsType[*hbase.OpError](err); ok && e.Err != nil {
		err = e.Err
	}
	return err.Error()
}

func isDialError(err error) bool {
	e, ok := errors.AsType[*net.OpError](err)
	return ok && e.Op == "dial"
}

func isTimeout(err error) bool {
	e, ok := errors.AsType[net.Error](err)
	return ok && e.Timeout()
}

func (e *exam) knock(ctx context.Context, addr string) error {
	conn, err := e.cfg.Dial(ctx, "tcp", addr)
	if err == nil {
		conn.Close()
	}
	return err
}

// reachSeed dials an address of the configuration, which should be of the server described.
func (e *exam) reachSeed(ctx context.Context, addr, server string) Finding {
	if err := e.knock(ctx, addr); err != nil {
		return unreachableSeed(err, server)
	}
	return passed("the port is open")
}

func unreachableSeed(err error, server string) Finding {
	if isTimeout(err) {
		return failed(err.Error(), "open this port to this machine in any firewall between, and check that the host is up.")
	}
	return failed(err.Error(), "start the server, or correct the host and port. They should be those of "+server+".")
}

// reachAdvertised dials an address that the cluster gave, and that its servers chose.
// The key is the setting with which such a server names itself.
func (e *exam) reachAdvertised(ctx context.Context, addr, key string) Finding {
	err, host := e.knock(ctx, addr), hostOf(addr)
	if err == nil {
		return passed("the port is open")
	}
	rename := "set " + key + " on that server to a name that clients can reach."
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return failed(fmt.Sprintf("it advertises the name %s, which this machine cannot resolve", host),
			fmt.Sprintf("add %s to DNS or to this machine's hosts file, or %s", host, rename))
	}
	detail := fmt.Sprintf("it advertises an address that this machine cannot reach: %v", err)
	if isTimeout(err) {
		return failed(detail, "open this port to this machine in any firewall between, or "+rename)
	}
	return failed(detail, "if the server is down, start it. If it is in a container or behind a tunnel, publish this same port. Otherwise "+rename)
}

// reachAgain is reachAdvertised for a step whose own time may be used up.
func (e *exam) reachAgain(addr, key string) Finding {
	ctx, cancel := context.WithTimeout(e.ctx, e.Patience)
	defer cancel()
	return e.reachAdvertised(ctx, addr, key)
}

// The settings with which servers name themselves.
const (
	masterHostKey       = "hbase.master.hostname"
	regionServerHostKey = "hbase.unsafe.regionserver.hostname (before HBase 2.4, hbase.regionserver.hostname)"
)
