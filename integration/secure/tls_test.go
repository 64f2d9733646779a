//go:build realhbase

package secure

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/testcert"
)

func needsTLS(t *testing.T) {
	t.Helper()
	if cluster.PKI == nil {
		t.Log("feature: TLS and mutual TLS: absent")
		t.Skip("TLS needs HBase 2.6")
	}
}

func write(t *testing.T, content []byte) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, content, 0o600))
	return file
}

func clientCert(ca testcert.Cert, life time.Duration) testcert.Cert {
	return ca.Issue(life, "localhost", "127.0.0.1")
}

func withTLS(change func(*remora.TLSConfig)) option {
	return func(cfg *remora.Config) { change(&cfg.TLS) }
}

// converted has Java's own keytool rewrite a store.
func converted(t *testing.T, file, password, kind string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "store")
	if text, err := exec.CommandContext(t.Context(), "keytool", "-J-XX:TieredStopAtLevel=1", "-importkeystore", "-srckeystore", file, "-srcstorepass", password,
		"-destkeystore", out, "-deststorepass", password, "-deststoretype", kind).CombinedOutput(); err != nil {
		t.Fatalf("keytool: %v\n%s", err, text)
	}
	return out
}

func TestEachKindOfFile(t *testing.T) {
	needsTLS(t)
	const password = "secret-of-the-store"
	ca, cert := cluster.PKI.CA, clientCert(cluster.PKI.CA, time.Hour)
	keys, err := pkcs12.Modern.Encode(cert.Key, cert.Leaf, []*x509.Certificate{ca.Leaf}, password)
	must(t, err)
	trust, err := pkcs12.Modern.EncodeTrustStore([]*x509.Certificate{ca.Leaf}, password)
	must(t, err)
	stores := func(kind string) option {
		keys, trust := converted(t, write(t, keys), password, kind), converted(t, write(t, trust), password, kind)
		return withTLS(func(c *remora.TLSConfig) {
			c.CertFile, c.CAFile, c.KeyPassword, c.CAPassword = keys, trust, password, password
		})
	}
	roots := x509.NewCertPool()
	roots.AddCert(ca.Leaf)
	for name, files := range map[string]option{
		"PEM, apart": withTLS(func(c *remora.TLSConfig) { c.CertFile, c.KeyFile = write(t, cert.CertPEM()), write(t, cert.KeyPEM()) }),
		"PKCS #12":   stores("PKCS12"), "JKS": stores("JKS"),
		"TLS 1.2, in code": withTLS(func(c *remora.TLSConfig) {
			*c = remora.TLSConfig{Base: &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{cert.TLS()}, MaxVersion: tls.VersionTLS12}}
		}),
		"any name": withTLS(func(c *remora.TLSConfig) { c.ServerName, c.AnyServerName = "elsewhere", true }),
	} {
		t.Run(name, func(t *testing.T) {
			must(t, roundTrip(t.Context(), connect(t, files), name, bytes.Repeat([]byte("v"), 100_000)))
			if strings.Contains(name, "KS") || strings.Contains(name, "PKCS") {
				refused(t, firstError(t, files, withTLS(func(c *remora.TLSConfig) { c.KeyPassword = "secret-of-another" })), hbase.ErrTLS, "tls_key_password")
				refused(t, firstError(t, files, withTLS(func(c *remora.TLSConfig) { c.Decode = nil })), hbase.ErrTLS, "remora/keystore")
			}
		})
	}
	if !t.Failed() {
		t.Log("feature: TLS and mutual TLS: yes")
	}
}

func TestTLSMismatchesFailAtOnce(t *testing.T) {
	needsTLS(t)
	ca, stranger := cluster.PKI.CA, testcert.NewCA("Another CA")
	offering := func(cert testcert.Cert) func(*remora.TLSConfig) {
		return func(c *remora.TLSConfig) { c.CertFile = write(t, cert.PEM()) }
	}
	for name, c := range map[string]struct {
		change func(*remora.TLSConfig)
		says   string
	}{
		"unknown CA":           {func(c *remora.TLSConfig) { c.CAFile = write(t, stranger.CertPEM()) }, "tls_ca"},
		"the system's CAs":     {func(c *remora.TLSConfig) { c.CAFile = "" }, "tls_ca"},
		"unknown CA, any name": {func(c *remora.TLSConfig) { c.CAFile, c.AnyServerName = write(t, stranger.CertPEM()), true }, "tls_ca"},
		"another name":         {func(c *remora.TLSConfig) { c.ServerName = "elsewhere" }, "tls_server_name"},
		"no certificate":       {func(c *remora.TLSConfig) { c.CertFile = "" }, "tls_cert"},
		"a stranger's":         {offering(clientCert(stranger, time.Hour)), "refused the client's certificate"},
		"an expired one":       {offering(clientCert(ca, -time.Hour)), "refused the client's certificate"},
		"another machine's":    {offering(ca.Issue(time.Hour, "elsewhere")), "refused the client's certificate"},
	} {
		for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
			t.Run(name+"/"+tls.VersionName(version), func(t *testing.T) {
				refused(t, firstError(t, withTLS(c.change), withTLS(func(c *remora.TLSConfig) { c.Base = &tls.Config{MaxVersion: version} })), hbase.ErrTLS, c.says)
			})
		}
	}
	noTLS := withTLS(func(c *remora.TLSConfig) { *c = remora.TLSConfig{} })
	refused(t, firstError(t, noTLS), hbase.ErrTLS, "tls=true")
	refused(t, firstError(t, noTLS, func(cfg *remora.Config) { cfg.Kerberos = remora.KerberosConfig{} }), hbase.ErrTLS, "tls=true")
	refused(t, firstError(t, func(cfg *remora.Config) { *cfg = remora.Config{Registry: []string{cluster.Master.Addr()}} }), hbase.ErrTLS, "tls=true")
}

func TestCertificatesAreReloaded(t *testing.T) {
	needsTLS(t)
	good, bad := clientCert(cluster.PKI.CA, time.Hour).PEM(), clientCert(cluster.PKI.CA, -time.Hour).PEM()
	file := write(t, good)
	var r recorder
	client := connect(t, r.apply, withTLS(func(c *remora.TLSConfig) { c.CertFile = file }))
	after := func(content []byte) error {
		must(t, os.WriteFile(file, content, 0o600))
		return r.readAnew(t, client)
	}
	must(t, after(good[:len(good)/2])) // half written, so the earlier one is kept
	refused(t, after(bad), hbase.ErrTLS, "refused the client's certificate")
	must(t, after(clientCert(cluster.PKI.CA, time.Hour).PEM()))
}
