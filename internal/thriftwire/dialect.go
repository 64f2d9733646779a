package thriftwire

import (
	"errors"
	"fmt"
	"strings"
)

// A Dialect is a transport and a protocol, which Thrift does not negotiate.
type Dialect struct{ Framed, Compact bool }

// Dialects are all four.
var Dialects = []Dialect{{}, {Framed: true}, {Compact: true}, {Framed: true, Compact: true}}

// String returns the dialect as a URL's query would set it.
func (d Dialect) String() string { return fmt.Sprintf("framed=%t&compact=%t", d.Framed, d.Compact) }

// ErrHTTP means that the peer is speaking HTTP.
var ErrHTTP = errors.New("it is HTTP")

// The first bytes of a message in each protocol.
const binaryMark, compactMark = 0x80, 0x82

// Listen speaks the dialect of the message that Await has found. If it fails, the Conn
// speaks the default one.
func (c *Conn) Listen() error {
	d, err := c.recognise()
	c.Speak(d)
	return err
}

func (c *Conn) recognise() (Dialect, error) {
	switch first := c.in[0]; {
	case first == binaryMark || first == compactMark:
		return Dialect{Compact: first == compactMark}, nil
	case first > 0x7f:
		return Dialect{}, garbled("it begins with neither a frame nor a protocol's mark")
	}
	// Four bytes give the length of a frame or, under the binary protocol's oldest
	// header, of the method's name.
	start, err := c.peek(5)
	switch text := string(start); {
	case err != nil:
		return Dialect{}, err
	case text == "POST " || strings.HasPrefix(text, "GET ") || text == "HEAD ":
		return Dialect{}, fmt.Errorf("%w: %w", ErrGarbled, ErrHTTP)
	case strings.HasPrefix(text, "\x16\x03"):
		return Dialect{}, garbled("it is a TLS handshake, and this port has no TLS")
	case strings.HasPrefix(text, "\x01\x00\x00\x00") && start[4] < ' ':
		return Dialect{}, garbled("it is a SASL handshake, and this port has no SASL")
	case start[4] == binaryMark || start[4] == compactMark || start[4] == 0:
		return Dialect{Framed: true, Compact: start[4] == compactMark}, nil
	}
	return Dialect{}, nil
}
