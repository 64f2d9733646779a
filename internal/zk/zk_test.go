package zk

import (
	"errors"
	"io"
	"strings"
	"testing"
	"time"
)

func packet(body string) string { return string(appendInt(nil, int32(len(body)))) + body }

var welcome = packet(strings.Repeat("\x00", 16) + "\x00\x00\x00\x10" + strings.Repeat("p", 16) + "\x00")

func answer(code int32, rest string) string {
	return packet("\x00\x00\x00\x01" + strings.Repeat("\x00", 8) + string(appendInt(nil, code)) + rest)
}

// get reads a znode from a server that sends the given bytes.
func get(stream string) ([]byte, error) {
	s, err := Open(struct {
		io.Reader
		io.Writer
	}{strings.NewReader(stream), io.Discard}, time.Second)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	return s.Get("/a")
}

func TestGet(t *testing.T) {
	for name, c := range map[string]struct {
		stream, data string
		err          error
	}{
		"data":         {welcome + answer(0, packet("data")+"stat"), "data", nil},
		"null data":    {welcome + answer(0, "\xff\xff\xff\xff"), "", nil},
		"no node":      {welcome + answer(codeNoNode, ""), "", ErrNoNode},
		"no auth":      {welcome + answer(codeNoAuth, ""), "", ErrNoAuth},
		"false length": {welcome + answer(0, "\x7f\xff\xff\xff"), "", ErrNotZooKeeper},
		"HTTP":         {"HTTP/1.1 400", "", ErrNotZooKeeper},
		"Thrift":       {"\x80\x01\x00\x03", "", ErrNotZooKeeper},
		"other frames": {packet(strings.Repeat("x", 100)), "", ErrNotZooKeeper},
	} {
		if data, err := get(c.stream); string(data) != c.data || !errors.Is(err, c.err) {
			t.Errorf("%s: got %q, %v", name, data, err)
		}
	}
}

func FuzzChildren(f *testing.F) {
	f.Add(welcome + answer(0, "\x00\x00\x00\x02"+packet("rs")+packet("master")))
	f.Add(welcome + answer(0, "\x7f\xff\xff\xff"+packet("rs")))
	f.Fuzz(func(t *testing.T, stream string) {
		s, err := Open(struct {
			io.Reader
			io.Writer
		}{strings.NewReader(stream), io.Discard}, time.Second)
		if err != nil {
			return
		}
		if names, _ := s.Children("/"); len(strings.Join(names, "1234")) > len(stream) {
			t.Fatalf("got %q", names)
		}
	})
}

func FuzzGet(f *testing.F) {
	f.Add(welcome + answer(0, packet("data")))
	f.Fuzz(func(t *testing.T, stream string) {
		if data, err := get(stream); err == nil && !strings.Contains(stream, string(data)) {
			t.Fatalf("got %q", data)
		}
	})
}
