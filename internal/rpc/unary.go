package rpc

import (
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

// A Pending is a request that travels alone and has yet to be collected. Every
// Pending ends with Wait, or with a Poll that succeeds.
type Pending struct {
	conn *conn
	id   uint32
	done chan struct{}
	// turns, if set, holds a turn for this request until it ends.
	turns chan struct{}

	// mu orders Peek with the Poll that takes the reply.
	mu    sync.Mutex
	reply wire.Reply
	taken bool
}

func (p *Pending) receive(r wire.Reply) {
	p.reply = r
	p.endTurn()
	close(p.done)
}

func (p *Pending) endTurn() {
	if p.turns != nil {
		<-p.turns
	}
}

// Peek shows the reply to look, and reports true, if it has come and has not been
// collected. Any goroutine can call it.
func (p *Pending) Peek(look func(*wire.Reply)) bool {
	select {
	case <-p.done:
	default:
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.taken {
		look(&p.reply)
	}
	return !p.taken
}

// Start sends a request without waiting for anything, not even for the dial.
// The server may drop it after the deadline.
func (s *Server) Start(ch Channel, req *wire.Request, deadline time.Time) *Pending {
	c, err := s.links[ch].get()
	return start(c, err, req, deadline, nil)
}

// start fails the request if there is an error in place of a connection.
func start(c *conn, err error, req *wire.Request, deadline time.Time, turns chan struct{}) *Pending {
	p := &Pending{conn: c, done: make(chan struct{}), turns: turns}
	if err == nil {
		p.id, err = p.conn.queue(req, time.Now(), deadline, p)
	}
	if err != nil {
		p.receive(wire.Reply{Err: err})
	} else {
		p.conn.flush()
	}
	return p
}

// Poll waits for the reply within a limit. If that passes, it returns false, and
// the request is still pending.
func (p *Pending) Poll(limit retry.Limit) (wire.Reply, bool) {
	if p.conn != nil && !p.conn.link.server.tick.wait(limit, p.done) { // with no connection it has failed
		return wire.Reply{Err: p.conn.noAnswer()}, false
	}
	p.mu.Lock()
	reply := p.reply
	p.taken = true
	p.mu.Unlock()
	if _, placed := reply.Err.(*hbase.OpError); reply.Err != nil && !placed && p.conn != nil { //nolint:errorlint // never wrapped
		reply.Err = retry.At(hbase.StepRequest, p.conn.link.server.Addr, reply.Err)
	}
	return reply, true
}

// Wait is Poll, but gives the request up when the limit passes.
func (p *Pending) Wait(limit retry.Limit) wire.Reply {
	reply, ok := p.Poll(limit)
	switch {
	case ok:
	case p.conn.forget(p.id):
		p.endTurn()
	default:
		<-p.done
		reply, _ = p.Poll(limit)
	}
	return reply
}

// Connect waits until the channel's socket is open.
func (s *Server) Connect(limit retry.Limit, ch Channel) error {
	_, err := s.connect(limit, ch)
	return err
}

func (s *Server) connect(limit retry.Limit, ch Channel) (*conn, error) {
	c, err := s.links[ch].get()
	if err != nil {
		return nil, err
	}
	if !limit.Wait(c.dialDone) {
		return nil, c.noAnswer()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c, c.err
}

// Invoke calls a method whose messages carry no cell block. A nil param is an
// empty message, and a nil result is not read.
func (s *Server) Invoke(limit retry.Limit, ch Channel, method string, param, result proto.Message) error {
	req := &wire.Request{Method: method, Param: wire.Marshal(param), Trace: s.links[ch].pool.Trace(limit.Ctx)}
	reply := s.Start(ch, req, limit.Deadline).Wait(limit)
	defer reply.Release()
	if reply.Err != nil || result == nil {
		return reply.Err
	}
	if err := wire.Unmarshal(reply.Body, result); err != nil {
		return retry.At(hbase.StepRequest, s.Addr, err)
	}
	return nil
}
