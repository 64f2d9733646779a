package kerberos

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/errorcode"
	"github.com/jcmturner/gokrb5/v8/messages"
)

const (
	// stagger is how long one way to a KDC has before the next is tried as well.
	stagger = 500 * time.Millisecond
	// kdcTimeout bounds one exchange. It is below the default connect_timeout.
	kdcTimeout = 8 * time.Second
	// maxKDCReply is far above a ticket with the most groups that Active Directory allows.
	maxKDCReply = 1 << 20
)

// kdcs returns the addresses of a realm's KDCs.
func (c *conf) kdcs(ctx context.Context, realm string) (addrs []string, _ error) {
	for _, value := range c.values["realms/"+realm+"/kdc"] {
		for _, addr := range fields(value) {
			addr = strings.TrimPrefix(strings.TrimPrefix(addr, "tcp/"), "udp/")
			if _, _, err := net.SplitHostPort(addr); err != nil {
				addr = net.JoinHostPort(strings.Trim(addr, "[]"), "88")
			}
			addrs = append(addrs, addr)
		}
	}
	if len(addrs) == 0 && c.is("dns_lookup_kdc", true) {
		_, records, err := net.DefaultResolver.LookupSRV(ctx, "kerberos", "tcp", realm+".")
		if dns, ok := errors.AsType[*net.DNSError](err); ok && !dns.IsNotFound {
			return nil, fmt.Errorf("%s names no KDC for realm %s, and in DNS: %w", c.path, realm, err)
		}
		for _, r := range records {
			addrs = append(addrs, net.JoinHostPort(r.Target, strconv.Itoa(int(r.Port))))
		}
	}
	if len(addrs) == 0 {
		return nil, failed(fmt.Errorf("no KDC is known for realm %s: check the realm, capitals included, or add it to %s", realm, c.path))
	}
	return addrs, nil
}

// ask sends a request to a realm's KDCs, by TCP and then by UDP, and returns the first
// answer. A refusal is a messages.KRBError.
func (c *conf) ask(ctx context.Context, realm string, request []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, kdcTimeout)
	var asking sync.WaitGroup
	defer asking.Wait()
	defer cancel()
	addrs, err := c.kdcs(ctx, realm)
	if err != nil {
		return nil, err
	}
	type answer struct {
		reply []byte
		err   error
	}
	ways := 2 * len(addrs)
	answers := make(chan answer, ways)
	var failures []string
	for asked := 0; len(failures) < ways; {
		if asked < ways {
			network, addr := [...]string{"tcp", "udp"}[asked/len(addrs)], addrs[asked%len(addrs)]
			asked++
			asking.Go(func() {
				reply, err := exchange(ctx, network, addr, request)
				if err != nil && ctx.Err() != nil {
					err = fmt.Errorf("%s %s: no answer", network, addr)
				}
				answers <- answer{reply, err}
			})
		}
		select {
		case <-time.After(stagger):
		case a := <-answers:
			var refusal messages.KRBError
			switch {
			case a.err != nil:
			case guarded(func() error { return refusal.Unmarshal(a.reply) }) != nil:
				return a.reply, nil
			case refusal.ErrorCode != errorcode.KRB_ERR_RESPONSE_TOO_BIG && refusal.ErrorCode != errorcode.KDC_ERR_SVC_UNAVAILABLE:
				return nil, refusal
			default:
				a.err = refusal
			}
			failures = append(failures, a.err.Error())
		}
	}
	// The causes are not wrapped, so that none is taken for a failure of HBase's server.
	return nil, fmt.Errorf("no KDC of realm %s can be reached (%s)", realm, strings.Join(failures, "; "))
}

func exchange(ctx context.Context, network, addr string, request []byte) ([]byte, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, addr)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if network == "udp" {
		reply, n := make([]byte, 1<<16), 0
		if _, err = conn.Write(request); err == nil {
			n, err = conn.Read(reply)
		}
		return reply[:n], err
	}
	var (
		size  uint32
		reply bytes.Buffer
	)
	if _, err = conn.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(request))), request...)); err == nil {
		err = binary.Read(conn, binary.BigEndian, &size)
	}
	if err == nil && size > maxKDCReply {
		err = errors.New("it does not answer as a KDC does")
	} else if err == nil {
		_, err = io.CopyN(&reply, conn, int64(size))
	}
	if err != nil {
		return nil, fmt.Errorf("tcp %s: %w", addr, err)
	}
	return reply.Bytes(), nil
}
