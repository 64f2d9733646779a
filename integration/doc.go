// Package integration tests Remora against a whole cluster, through its public
// API and its command. With the build tag realhbase that is a real HBase.
package integration
