// Package secure tests Kerberos and TLS against a real HBase and a real MIT KDC. It needs
// the build tag realhbase.
package secure
