package rpc

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"testing"
)

// A bracket is a layer that puts each piece between two bytes.
type bracket struct{}

func (bracket) MaxWrap() int { return 7 }

func (bracket) Wrap(dst, plain []byte) []byte { return append(append(append(dst, '<'), plain...), '>') }

func (bracket) Unwrap(token []byte) ([]byte, error) {
	if len(token) < 2 || token[0] != '<' {
		return nil, errors.New("no bracket")
	}
	return token[1 : len(token)-1], nil
}

func FuzzProtectedStream(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x02<>\x00\x00\x00\x03<a>\x7f\x00\x00\x00"))
	f.Add(bytes.Repeat([]byte("long"), 50_000))
	f.Fuzz(func(t *testing.T, data []byte) {
		read := func(stream []byte) ([]byte, error) {
			return io.ReadAll(&unwrapper{from: bufio.NewReader(bytes.NewReader(stream)), layer: bracket{}, limit: 9})
		}
		if got, _ := read(data); len(got) > len(data) {
			t.Fatalf("%q gave %q", data, got)
		}
		var stream bytes.Buffer
		_, err := (&wrapper{to: &stream, layer: bracket{}}).Write(data)
		if got, readErr := read(stream.Bytes()); errors.Join(err, readErr) != nil || !bytes.Equal(got, data) {
			t.Fatalf("%d bytes came back as %d, with %v and %v", len(data), len(got), err, readErr)
		}
	})
}
