package tlsconf

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"

	"github.com/remora-hbase/remora/hbase"
)

// contents are the bytes of the files, of which any can be absent.
type contents struct{ ca, cert, key string }

// A trust is what the files hold.
type trust struct {
	roots *x509.CertPool
	cert  *tls.Certificate
}

// current returns what the files hold now. While one is missing or half written, that is
// what they held before.
func (c *Client) current() trust {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch changed, err := c.load(); {
	case err != nil:
		c.cfg.Log.Warn("the TLS files cannot be used, so the earlier certificates are kept", "error", err)
	case changed:
		c.cfg.Log.Info("the TLS files have changed, and have been read again")
	}
	return c.trust
}

func (c *Client) load() (changed bool, err error) {
	var now contents
	for text, path := range map[*string]string{&now.ca: c.cfg.CAFile, &now.cert: c.cfg.CertFile, &now.key: c.cfg.KeyFile} {
		if path == "" {
			continue
		}
		b, err := os.ReadFile(path)
		if err == nil && len(b) == 0 {
			err = fmt.Errorf("%s is empty", path)
		}
		if *text = string(b); err != nil {
			return false, fmt.Errorf("%w: %w", hbase.ErrTLS, err)
		}
	}
	if now == c.contents {
		return false, nil
	}
	var t trust
	if now.ca != "" {
		if t.roots, err = c.roots(now.ca); err != nil {
			return false, fmt.Errorf("%w: the authorities in %s: %w", hbase.ErrTLS, c.cfg.CAFile, err)
		}
	}
	if now.cert != "" {
		if t.cert, err = c.certificate(now.cert, now.key); err != nil {
			return false, fmt.Errorf("%w: the client's certificate in %s: %w", hbase.ErrTLS, c.cfg.CertFile, err)
		}
	}
	c.contents, c.trust = now, t
	return true, nil
}

func (c *Client) roots(file string) (*x509.CertPool, error) {
	text, err := c.toPEM(file, c.cfg.CAPassword)
	pool := x509.NewCertPool()
	if err == nil && !pool.AppendCertsFromPEM(text) {
		err = errors.New("it holds no certificate")
	}
	return pool, err
}

func (c *Client) certificate(certFile, keyFile string) (*tls.Certificate, error) {
	chain, err := c.toPEM(certFile, c.cfg.KeyPassword)
	key := chain
	if err == nil && keyFile != "" {
		key, err = c.toPEM(keyFile, c.cfg.KeyPassword)
	}
	switch {
	case err != nil:
		return nil, err
	case bytes.Contains(key, []byte("BEGIN ENCRYPTED PRIVATE KEY")) || bytes.Contains(key, []byte("Proc-Type: 4,ENCRYPTED")):
		return nil, errors.New("its key is encrypted PEM: decrypt it with openssl pkey, or use PKCS #12")
	case !bytes.Contains(key, []byte("PRIVATE KEY-----")):
		return nil, errors.New("it has no key: name the key's file with tls_key")
	}
	cert, err := tls.X509KeyPair(chain, key)
	return &cert, err
}

func (c *Client) toPEM(file, password string) ([]byte, error) {
	switch b := []byte(file); {
	case bytes.Contains(b, []byte("-----BEGIN ")):
		return b, nil
	case c.cfg.Decode != nil:
		return c.cfg.Decode(b, password)
	}
	return nil, errors.New("it is not PEM; for PKCS #12 or JKS, set Config.TLS.Decode to Decode of package github.com/remora-hbase/remora/keystore")
}
