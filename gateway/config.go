package gateway

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"time"
)

// A Config says how a Server behaves. A zero field takes its default.
type Config struct {
	// API is 1 or 2. The default is 1, which happybase speaks.
	API int
	// ReadOnly refuses every call that would change rows, tables or namespaces.
	ReadOnly bool
	// TLS, if set, is required of every client. To admit only those with a certificate,
	// set its ClientAuth and ClientCAs.
	TLS *tls.Config
	// Logger, if set, is told of the clients that are refused.
	Logger *slog.Logger

	// MaxConnections caps the clients. The default is 16,384.
	MaxConnections int
	// MaxRequestSize caps the bytes of a request, framed or not. The default is 256 MiB.
	MaxRequestSize int
	// MaxElements caps the entries of all the lists and maps in a request. The default is
	// 4,000,000.
	MaxElements int
	// MaxBuffered caps memory. Half is for requests and replies, beyond the first 64 KiB of
	// each call. Half is for the rows that scanners have read ahead. The default is 1 GiB.
	MaxBuffered int
	// MaxScanners caps the open scanners, of which one client can have a quarter. The
	// default is 10,000.
	MaxScanners int

	// ScannerIdle is how long an unused scanner is kept. The default is 30 min.
	ScannerIdle time.Duration
	// Stall is how long a client has for its TLS handshake, and to send or take each
	// 256 KiB of a message that has begun. Between messages it can be silent for ever.
	// The default is 10 s.
	Stall time.Duration
}

func (c Config) settled() (Config, error) {
	c.API, c.Logger = cmp.Or(c.API, 1), cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	c.MaxConnections, c.MaxScanners = cmp.Or(c.MaxConnections, 16_384), cmp.Or(c.MaxScanners, 10_000)
	c.MaxRequestSize, c.MaxElements = cmp.Or(c.MaxRequestSize, 256<<20), cmp.Or(c.MaxElements, 4_000_000)
	c.MaxBuffered = cmp.Or(c.MaxBuffered, 1<<30)
	c.ScannerIdle, c.Stall = cmp.Or(c.ScannerIdle, 30*time.Minute), cmp.Or(c.Stall, 10*time.Second)
	switch {
	case c.API != 1 && c.API != 2:
		return c, fmt.Errorf("the API is %d, not 1 or 2", c.API)
	case min(c.MaxConnections, c.MaxScanners, c.MaxRequestSize, c.MaxElements, c.MaxBuffered) < 0 || min(c.ScannerIdle, c.Stall) < 0:
		return c, errors.New("a limit of the gateway is negative")
	}
	return c, nil
}
