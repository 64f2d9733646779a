// Package keystore lets a client read the PKCS #12 and JKS files that Java uses.
//
//	cfg.TLS.Decode = keystore.Decode
package keystore

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"

	jks "github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"
)

const advice = "check tls_key_password or tls_ca_password, or hbase.rpc.tls.keystore.password or hbase.rpc.tls.truststore.password"

// Decode converts a key store or a trust store to PEM: its key and that key's chain, if it
// has one, and then the certificates that it trusts.
func Decode(file []byte, password string) ([]byte, error) {
	if bytes.HasPrefix(file, []byte("\xfe\xed\xfe\xed")) {
		text, err := decodeJKS(file, []byte(password))
		if err != nil {
			return nil, fmt.Errorf("as JKS: %w: %s", err, advice)
		}
		return text, nil
	}
	text, err := decodePKCS12(file, password)
	if errors.Is(err, pkcs12.ErrIncorrectPassword) {
		return nil, errors.New("the password is wrong: " + advice)
	} else if err != nil {
		return nil, fmt.Errorf("it is not PEM or JKS, and as PKCS #12: %w", err)
	}
	return text, nil
}

func decodePKCS12(file []byte, password string) (text []byte, _ error) {
	certs, trustErr := pkcs12.DecodeTrustStore(file, password)
	if trustErr != nil {
		key, leaf, chain, err := pkcs12.DecodeChain(file, password)
		if err != nil {
			return nil, fmt.Errorf("for a key, %w; for authorities, %w", err, trustErr)
		}
		der, err := x509.MarshalPKCS8PrivateKey(key)
		if err != nil {
			return nil, err
		}
		text, certs = appendPEM(text, "PRIVATE KEY", der), append([]*x509.Certificate{leaf}, chain...)
	}
	for _, cert := range certs {
		text = appendPEM(text, "CERTIFICATE", cert.Raw)
	}
	return text, nil
}

func decodeJKS(file, password []byte) ([]byte, error) {
	store := jks.New(jks.WithOrderedAliases())
	if err := store.Load(bytes.NewReader(file), password); err != nil {
		return nil, err
	}
	var own, trusted []byte
	for _, alias := range store.Aliases() {
		if entry, err := store.GetTrustedCertificateEntry(alias); err == nil {
			trusted = appendPEM(trusted, "CERTIFICATE", entry.Certificate.Content)
		} else if own == nil {
			entry, err := store.GetPrivateKeyEntry(alias, password)
			if err != nil {
				return nil, err
			}
			own = appendPEM(own, "PRIVATE KEY", entry.PrivateKey)
			for _, cert := range entry.CertificateChain {
				own = appendPEM(own, "CERTIFICATE", cert.Content)
			}
		}
	}
	return append(own, trusted...), nil
}

func appendPEM(text []byte, kind string, der []byte) []byte {
	return append(text, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})...)
}
