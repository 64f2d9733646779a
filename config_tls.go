package remora

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"slices"

	"github.com/remora-hbase/remora/internal/tlsconf"
)

// A TLSConfig says how to reach servers over TLS. Its files are read again for each new
// connection, so they can be replaced while the client runs.
type TLSConfig struct {
	// Enabled turns TLS on. So does any other field but Decode.
	Enabled bool
	// Decode converts a file that is not PEM. For PKCS #12 and JKS, set it to
	// keystore.Decode, of package github.com/remora-hbase/remora/keystore.
	Decode func(file []byte, password string) (pem []byte, _ error)

	// CAFile holds the authorities to trust. The default is the system's.
	CAFile     string
	CAPassword Secret
	// CertFile holds the client's certificate, and its key unless KeyFile does.
	CertFile, KeyFile string
	KeyPassword       Secret

	// ServerName is the name to expect in each server's certificate. The default is the
	// name by which that server is dialled.
	ServerName string
	// AnyServerName accepts any name, if a trusted authority signed the certificate.
	AnyServerName bool
	// MinVersion is a version of package tls. The default is 1.2.
	MinVersion uint16
	// Base is the configuration to start from, for whatever the other fields cannot say.
	Base *tls.Config
}

// Handshaker reads the files, and returns a function that starts TLS on a connection to a
// host and port. It returns nil if TLS is off. It is for the packages that bring a
// transport of their own. The log can be nil.
func (t TLSConfig) Handshaker(log *slog.Logger) (func(ctx context.Context, conn net.Conn, addr string) (net.Conn, error), error) {
	if !t.withDefaults().Enabled {
		return nil, nil
	}
	client, err := tlsconf.New(tlsconf.Config{
		CAFile: t.CAFile, CAPassword: string(t.CAPassword), CertFile: t.CertFile, KeyFile: t.KeyFile, KeyPassword: string(t.KeyPassword),
		ServerName: t.ServerName, AnyServerName: t.AnyServerName, MinVersion: t.MinVersion, Base: t.Base, Decode: t.Decode, Log: orSilent(log),
	})
	if err != nil {
		return nil, err
	}
	return client.Handshake, nil
}

func (t TLSConfig) withDefaults() TLSConfig {
	t.Enabled = t.Enabled || t.AnyServerName || t.MinVersion != 0 || t.Base != nil || t.CAPassword+t.KeyPassword != "" ||
		t.CAFile+t.CertFile+t.KeyFile+t.ServerName != ""
	return t
}

var tlsSwitches = []setting{
	{"hbase.client.netty.tls.enabled", flag(tlsOn)},
	{"tls_ca", enabling(tlsOn, text(func(d *draft) *string { return &d.TLS.CAFile }))},
	{"tls_ca_password", secret(func(d *draft) *Secret { return &d.TLS.CAPassword })},
	{"tls_cert", enabling(tlsOn, text(func(d *draft) *string { return &d.TLS.CertFile }))},
	{"tls_key", enabling(tlsOn, text(func(d *draft) *string { return &d.TLS.KeyFile }))},
	{"tls_key_password", secret(func(d *draft) *Secret { return &d.TLS.KeyPassword })},
	{"tls_server_name", enabling(tlsOn, text(func(d *draft) *string { return &d.TLS.ServerName }))},
	{"tls", flag(tlsOn)},
}

// tlsDetails are HBase's keys that mean nothing until TLS is on.
var tlsDetails = []setting{
	{"hbase.rpc.tls.truststore.location", text(func(d *draft) *string { return &d.TLS.CAFile })},
	{"hbase.rpc.tls.truststore.password", secret(func(d *draft) *Secret { return &d.TLS.CAPassword })},
	{"hbase.rpc.tls.keystore.location", text(func(d *draft) *string { return &d.TLS.CertFile })},
	{"hbase.rpc.tls.keystore.password", secret(func(d *draft) *Secret { return &d.TLS.KeyPassword })},
	{"hbase.client.netty.tls.verify.server.hostname", func(d *draft, v string) error {
		verify, err := parseBool(v)
		d.TLS.AnyServerName = err == nil && !verify
		return err
	}},
	{"hbase.rpc.tls.enabledProtocols", func(d *draft, v string) error {
		switch versions := splitList(v); {
		case slices.Contains(versions, "TLSv1.2"):
			d.TLS.MinVersion = 0
		case slices.Contains(versions, "TLSv1.3"):
			d.TLS.MinVersion = tls.VersionTLS13
		default:
			return errors.New("it has neither TLSv1.2 nor TLSv1.3")
		}
		return nil
	}},
}

func tlsOn(d *draft) *bool { return &d.TLS.Enabled }
