// Package testcert makes certificates for tests.
package testcert

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// A Cert is a certificate and its key.
type Cert struct {
	Leaf *x509.Certificate
	Key  *ecdsa.PrivateKey
}

// NewCA returns a certificate authority.
func NewCA(name string) Cert {
	return Cert{}.sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().AddDate(1, 0, 0),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	})
}

// Issue returns a certificate for a server or a client, with these names and addresses.
// A negative life makes one that has expired.
func (c Cert) Issue(life time.Duration, hosts ...string) Cert {
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: hosts[0]}, NotAfter: time.Now().Add(life), KeyUsage: x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	return c.sign(template)
}

func (c Cert) sign(template *x509.Certificate) Cert {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(err)
	if template.NotBefore = time.Now().AddDate(0, 0, -7); c.Leaf == nil {
		c = Cert{template, key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, c.Leaf, key.Public(), c.Key)
	check(err)
	leaf, err := x509.ParseCertificate(der)
	check(err)
	return Cert{leaf, key}
}

// CertPEM returns the certificate alone.
func (c Cert) CertPEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Leaf.Raw})
}

// KeyPEM returns the key alone, as PKCS #8.
func (c Cert) KeyPEM() []byte {
	der, err := x509.MarshalPKCS8PrivateKey(c.Key)
	check(err)
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})
}

// PEM returns the key and then the certificate, as HBase reads a key store.
func (c Cert) PEM() []byte { return append(c.KeyPEM(), c.CertPEM()...) }

// TLS returns the certificate as package tls takes it.
func (c Cert) TLS() tls.Certificate {
	return tls.Certificate{Certificate: [][]byte{c.Leaf.Raw}, PrivateKey: c.Key, Leaf: c.Leaf}
}

// check is for errors that only a wrong template can cause.
func check(err error) {
	if err != nil {
		panic(err)
	}
}
