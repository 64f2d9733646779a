// Package tlsconf starts TLS on a client's connections, with certificates from files that
// can change, and says what to do about a refusal.
package tlsconf

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"

	"github.com/remora-hbase/remora/hbase"
)

// Config has the fields of remora.TLSConfig. Log cannot be nil.
type Config struct {
	CAFile, CAPassword             string
	CertFile, KeyFile, KeyPassword string
	ServerName                     string
	AnyServerName                  bool
	MinVersion                     uint16
	Base                           *tls.Config
	Decode                         func(file []byte, password string) ([]byte, error)
	Log                            *slog.Logger
}

// A Client is safe for concurrent use.
type Client struct {
	cfg Config

	mu       sync.Mutex
	contents contents
	trust    trust
}

// New reads the files.
func New(cfg Config) (*Client, error) {
	if cfg.KeyFile != "" && cfg.CertFile == "" {
		return nil, fmt.Errorf("%w: there is a key but no certificate: set tls_cert", hbase.ErrTLS)
	}
	c := &Client{cfg: cfg}
	_, err := c.load()
	return c, err
}

// Handshake starts TLS. A failure that will not pass by waiting matches hbase.ErrTLS. That
// can also be the failure of a first read, since in TLS 1.3 the server judges the client's
// certificate after the handshake.
func (c *Client) Handshake(ctx context.Context, socket net.Conn, addr string) (net.Conn, error) {
	cfg, t := new(tls.Config), c.current()
	if c.cfg.Base != nil {
		cfg = c.cfg.Base.Clone()
	}
	host, _, _ := net.SplitHostPort(addr)
	cfg.ServerName, cfg.RootCAs = cmp.Or(c.cfg.ServerName, cfg.ServerName, host), cmp.Or(t.roots, cfg.RootCAs)
	cfg.MinVersion = max(cfg.MinVersion, c.cfg.MinVersion)
	if c.cfg.AnyServerName {
		verifyChainOnly(cfg)
	}
	s := &conn{offered: t.cert}
	if t.cert != nil || cfg.GetClientCertificate == nil && len(cfg.Certificates) == 0 {
		// Left to itself, package tls would send none if the server lists other
		// authorities, and the refusal would then have the wrong reason.
		cfg.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			s.asked = true
			return cmp.Or(t.cert, new(tls.Certificate)), nil
		}
	}
	s.Conn = tls.Client(socket, cfg)
	if err := s.HandshakeContext(ctx); err != nil {
		return nil, s.explain(err)
	}
	return s, nil
}

func verifyChainOnly(cfg *tls.Config) {
	next := cfg.VerifyConnection
	cfg.InsecureSkipVerify = true
	cfg.VerifyConnection = func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: cfg.RootCAs, Intermediates: x509.NewCertPool()}
		for _, cert := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(cert)
		}
		if _, err := state.PeerCertificates[0].Verify(options); err != nil {
			return &tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: err}
		} else if next != nil {
			return next(state)
		}
		return nil
	}
}

// A conn explains the server's verdict on the client's certificate.
type conn struct {
	*tls.Conn
	offered *tls.Certificate
	// asked is set if the server wanted a certificate, and accepted once it has sent data.
	asked, accepted bool
}

func (c *conn) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	if c.accepted = c.accepted || n > 0; err != nil && !c.accepted {
		err = c.explain(err)
	}
	return n, err
}

func (c *conn) explain(err error) error {
	var advice string
	op, _ := errors.AsType[*net.OpError](err)
	switch alert := op != nil && op.Op == "remote error"; {
	case is[tls.RecordHeaderError](err):
		advice = "the server does not speak TLS: set tls=false, or hbase.server.netty.tls.enabled on the servers"
	case is[x509.UnknownAuthorityError](err):
		advice = "the server's certificate is not from a trusted authority: put its CA in tls_ca or hbase.rpc.tls.truststore.location"
	case is[x509.HostnameError](err):
		advice = "the server's certificate is for another name: issue one for this name, or set tls_server_name"
	case is[*tls.CertificateVerificationError](err):
		advice = "the server's certificate is not valid: renew it, or check this machine's clock"
	case alert && c.asked && c.offered == nil:
		advice = "the server requires a client certificate: set tls_cert or hbase.rpc.tls.keystore.location"
	case alert && c.asked:
		advice = fmt.Sprintf("the server refused the client's certificate %q: it must be current, from an authority that the server trusts, "+
			"and for this machine's name", c.offered.Leaf.Subject)
	case alert:
		advice = "the server refused the handshake: compare the protocols, cipher suites and certificates of both sides"
	default:
		return err
	}
	return fmt.Errorf("%w: %s (%w)", hbase.ErrTLS, advice, err)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
