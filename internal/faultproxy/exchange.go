package faultproxy

import (
	"bytes"
	"io"
	"sync"
	"sync/atomic"

	"github.com/remora-hbase/remora/internal/frame"
	"github.com/remora-hbase/remora/internal/pb"
)

// A Hook sees an exchange after the server has answered and before the client
// hears of it. It may alter the reply. Hooks run concurrently.
type Hook func(*Exchange) Verdict

// An Edit can change a request's message in place, before the server sees it.
type Edit func(method string, param []byte)

// A Verdict is the fate of a reply.
type Verdict int

// The verdicts.
const (
	Forward Verdict = iota
	Lose            // drop the reply and keep the socket
	Cut             // drop the reply and close the socket
)

// An Exchange is a request and its reply. It is built on the generated messages
// alone, so it shares no code with the client's own codec.
type Exchange struct {
	Header *pb.RequestHeader
	// Param is the request's encoded message.
	Param []byte

	// Exception, or else Result and Cells, make up the reply.
	Exception     *pb.ExceptionResponse
	Result, Cells []byte
	// Raw, if set, is sent in place of the reply's frame, length and all.
	Raw []byte
}

// Method returns the name of the call.
func (e *Exchange) Method() string { return e.Header.GetMethodName() }

// Throw replaces the reply with a Java exception.
func (e *Exchange) Throw(class string) {
	e.Exception = &pb.ExceptionResponse{ExceptionClassName: &class, StackTrace: new(class + ": injected")}
}

// Frame encodes the reply.
func (e *Exchange) Frame() []byte {
	if e.Raw != nil {
		return e.Raw
	}
	return frame.Reply(e.Header.GetCallId(), e.Exception, e.Result, e.Cells)
}

// ReadRequests reads a client's side of a connection, and calls each with every
// request until that returns false or the stream ends.
func ReadRequests(r io.Reader, each func(*Exchange) bool) {
	if _, err := io.ReadFull(r, make([]byte, len("HBas")+2)); err != nil {
		return
	}
	if _, err := frame.Read(r); err != nil { // the connection header
		return
	}
	for {
		e := &Exchange{Header: &pb.RequestHeader{}}
		var err error
		if e.Param, _, err = frame.ReadMessage(r, e.Header); err != nil || !each(e) {
			return
		}
	}
}

// A session pairs one connection's replies with their requests.
type session struct {
	hook     *atomic.Pointer[Hook]
	edit     *Edit
	mu       sync.Mutex
	requests map[uint32]*Exchange
}

func (s *session) forwardRequests(server io.Writer, client io.Reader) {
	// Bytes are held until their request is on record, or its reply could
	// arrive first.
	var held bytes.Buffer
	ReadRequests(io.TeeReader(client, &held), func(e *Exchange) bool {
		s.mu.Lock()
		s.requests[e.Header.GetCallId()] = e
		s.mu.Unlock()
		if s.edit != nil && *s.edit != nil {
			before, _, _ := bytes.Cut(held.Bytes(), e.Param)
			(*s.edit)(e.Method(), held.Bytes()[len(before):][:len(e.Param)])
		}
		_, err := held.WriteTo(server)
		return err == nil
	})
}

func (s *session) forwardReplies(client io.Writer, server io.Reader) {
	for {
		var header pb.ResponseHeader
		result, cells, err := frame.ReadMessage(server, &header)
		if err != nil {
			return
		}
		s.mu.Lock()
		e := s.requests[header.GetCallId()]
		delete(s.requests, header.GetCallId())
		s.mu.Unlock()
		if e == nil { // the server refused the connection itself
			e = &Exchange{Header: &pb.RequestHeader{CallId: header.CallId}}
		}
		e.Exception, e.Result, e.Cells = header.Exception, result, cells

		verdict := Forward
		if hook := *s.hook.Load(); hook != nil {
			verdict = hook(e)
		}
		switch verdict {
		case Forward:
			_, _ = client.Write(e.Frame()) // a delayLine does not fail
		case Lose:
		case Cut:
			return
		}
	}
}
