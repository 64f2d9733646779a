// Package thriftwire carries Thrift messages over a socket, within limits, for both the
// Thrift transport and the gateway. Apache's library encodes them. Packages thrift1 and
// thrift2 hold each API's messages, and convert between them and package hbase.
package thriftwire

//go:generate ./generate.sh
