//go:build unix

package realhbase

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/remora-hbase/remora/internal/testcert"
)

// A PKI is the certificates of a cluster that runs TLS.
type PKI struct {
	CA testcert.Cert
	// CAFile holds the CA's certificate. KeyFile holds a key and a certificate for
	// localhost, which the servers use, and which a client can.
	CAFile, KeyFile string
}

// planTLS writes the certificates, and returns the settings for servers and clients.
func (c *Cluster) planTLS() (map[string]string, error) {
	p := &PKI{CA: testcert.NewCA("Remora test CA"), CAFile: filepath.Join(c.Dir, "ca.pem"), KeyFile: filepath.Join(c.Dir, "localhost.pem")}
	c.PKI = p
	site := map[string]string{
		"hbase.server.netty.tls.enabled":          "true",
		"hbase.client.netty.tls.enabled":          "true",
		"hbase.server.netty.tls.supportplaintext": "false",
		"hbase.client.netty.tls.handshaketimeout": "60000",
		"hbase.rpc.tls.enabledProtocols":          "TLSv1.3,TLSv1.2",
		"hbase.rpc.tls.keystore.location":         p.KeyFile,
		"hbase.rpc.tls.truststore.location":       p.CAFile,
	}
	return site, errors.Join(
		os.WriteFile(p.CAFile, p.CA.CertPEM(), 0o600),
		os.WriteFile(p.KeyFile, p.CA.Issue(7*24*time.Hour, "localhost", loopback, proxyHost).PEM(), 0o600))
}
