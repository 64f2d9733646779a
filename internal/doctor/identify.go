package doctor

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/wire"
	"github.com/remora-hbase/remora/internal/zk"
)

// A portKind is what answers at an address.
type portKind string

const (
	zooKeeperPort    portKind = "ZooKeeper"
	rpcPort          portKind = "HBase's own RPC"
	thriftPort       portKind = "Thrift"
	framedThriftPort portKind = "framed Thrift"
	httpPort         portKind = "HTTP"
	tlsPort          portKind = "TLS"
)

// wrongPort explains a failure at an address that speaks something other than it should.
// Otherwise it returns no finding.
func (e *exam) wrongPort(addr string, want portKind, err error) Finding {
	if errors.Is(err, hbase.ErrLoginRequired) || errors.Is(err, hbase.ErrLoginFailed) || errors.Is(err, hbase.ErrProtection) {
		return Finding{} // only HBase says those
	}
	kind, fix := e.identify(addr), ""
	switch kind {
	case "", want:
		return Finding{}
	case zooKeeperPort:
		fix = "use hbase+zk://" + addr + "/hbase."
	case rpcPort:
		fix = "use hbase+rpc://" + addr + ", or name ZooKeeper, usually on port 2181."
	case thriftPort, framedThriftPort:
		query := map[portKind]string{framedThriftPort: "?framed=true"}[kind]
		fix = fmt.Sprintf("use hbase+thrift://%s%s, or hbase+thrift2:// if the server runs Thrift 2.", addr, query)
	case httpPort:
		fix = "in place of a web page or a REST server, name ZooKeeper, usually on port 2181, as hbase+zk://host:2181/hbase."
	case tlsPort:
		if want == rpcPort && e.cfg.TLS.Enabled {
			return Finding{}
		} else if want == rpcPort {
			return diagnoseLogin(fmt.Errorf("%w: the server requires it, and the client is not configured for it", hbase.ErrTLS))
		}
		fix = "name ZooKeeper's plain client port, or a master, as hbase+rpc://host:16000 with the cluster's TLS settings."
	}
	return failed(fmt.Sprintf("this port speaks %s, and not %s", kind, want), fix)
}

// probePatience is how long each guess at a port's protocol waits for an answer.
const probePatience = 2 * time.Second

// identify returns what a port speaks, or "". A Thrift server takes the first bytes of
// HTTP or of HBase's RPC for a length of gigabytes, so HTTP is not sent, and the RPC only last.
// Their servers are known by how they refuse a Thrift call, but HBase 3 just hangs up.
func (e *exam) identify(addr string) (kind portKind) {
	const method = "remora doctor\r\n\r\n" // which ends a request for an HTTP server
	call := append(binary.BigEndian.AppendUint32([]byte{0x80, 1, 0, 1}, uint32(len(method))), method+"\x00\x00\x00\x01\x00"...)
	framed := append(binary.BigEndian.AppendUint32(nil, uint32(len(call))), call...)
	send := func(request []byte) func(net.Conn) portKind {
		return func(conn net.Conn) portKind {
			_, _ = conn.Write(request) // a refusal can come before it is all written
			return kindOfReply(conn)
		}
	}
	greet := func(conn net.Conn) portKind {
		session, err := zk.Open(conn, probePatience)
		if err != nil {
			return ""
		}
		session.Close()
		return zooKeeperPort
	}
	// A server that requires TLS can close the socket on all those without a word.
	hello := func(conn net.Conn) portKind {
		err := tls.Client(conn, &tls.Config{ServerName: hostOf(addr)}).HandshakeContext(e.ctx)
		if _, hasCertificate := errors.AsType[*tls.CertificateVerificationError](err); err == nil || hasCertificate {
			return tlsPort
		}
		return ""
	}
	ping := func(conn net.Conn) portKind {
		_, _ = conn.Write(wire.AppendProbe([]byte(wire.SimplePreamble), wire.ClientService, probePatience)) // as in send
		if _, err := wire.ReadReply(bufio.NewReader(conn), addr, 1<<20); err != nil {
			return ""
		}
		return rpcPort
	}
	for _, probe := range []func(net.Conn) portKind{send(call), greet, send(framed), hello, ping} {
		ctx, cancel := context.WithTimeout(e.ctx, min(probePatience, e.Patience))
		if conn, err := e.cfg.Dial(ctx, "tcp", addr); err == nil {
			context.AfterFunc(ctx, func() { conn.Close() })
			kind = probe(conn)
		}
		silent := ctx.Err() != nil // which none of those servers would be
		if cancel(); kind != "" || silent {
			break
		}
	}
	return kind
}

// kindOfReply reads no more than it needs, since a server may leave the socket open.
func kindOfReply(r io.Reader) portKind {
	for reply, n := make([]byte, 512), 0; n < len(reply); {
		read, err := r.Read(reply[n:])
		n += read
		switch b := reply[:n]; {
		case bytes.HasPrefix(b, []byte("HTTP/")):
			return httpPort
		case bytes.HasPrefix(b, []byte{0x80, 1, 0}):
			return thriftPort
		case n > 4 && bytes.HasPrefix(b[4:], []byte{0x80, 1, 0}):
			return framedThriftPort
		case bytes.HasPrefix(b, []byte{0x15, 3}):
			return tlsPort
		case bytes.Contains(b, []byte("org.apache.hadoop.hbase")):
			return rpcPort
		case err != nil:
			return ""
		}
	}
	return ""
}
