package rpc

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

// The states of a conn.
const (
	dialling int32 = iota
	open
	failed
)

const (
	// directLimit is below any kernel's send buffer. While the server is
	// behind by no more than this, a write cannot block, so whoever queued it
	// writes it and saves waking another goroutine.
	directLimit = 16 << 10
	readBuffer  = 32 << 10
	// crowd is the most unanswered requests at which a write never yields first.
	crowd = 3
)

// A receiver hears the end of a request, once, on the connection's goroutine.
// It must not block, and it owns the reply.
type receiver interface{ receive(wire.Reply) }

type awaited struct {
	receiver
	// end is the offset in the stream after this request.
	end int64
}

// A conn is one socket, shared by any number of requests.
type conn struct {
	link  *link
	state atomic.Int32
	// dialDone is closed when the dial has ended, well or not.
	dialDone chan struct{}
	pulse    pulse
	// atKDC is set while the dial waits for a ticket, and not for the server.
	atKDC atomic.Bool
	// stream is set with socket. direct means that a small write cannot block.
	stream stream
	direct bool

	mu     sync.Mutex
	socket net.Conn
	err    error

	awaiting map[uint32]awaited
	nextID   uint32

	out, spare []byte
	writing    bool
	// queued counts the bytes put in out, and consumed those that a reply
	// shows the server to have read.
	queued, consumed int64

	answered bool
	// owedSince is when the present silence began, and forgotten counts the
	// requests given up during it.
	owedSince time.Time
	forgotten int
}

func newConn(l *link) *conn {
	return &conn{link: l, dialDone: make(chan struct{}), awaiting: map[uint32]awaited{}}
}

// run is the connection's goroutine. It dials after a wait, reads until the
// socket fails, and then fails what is left.
func (c *conn) run(wait time.Duration) {
	pool := c.link.pool
	pool.count(c.link.server, 1)
	defer pool.count(c.link.server, -1)
	defer context.AfterFunc(pool.ctx, func() { c.fail(hbase.StepRequest, hbase.ErrClosed) })()
	if wait > 0 {
		retry.Within(pool.ctx, wait).Wait(nil)
	}
	err := c.dial()
	close(c.dialDone)
	if changed := c.link.changed; changed != nil {
		changed(err)
		defer changed(nil)
	}
	if err == nil {
		c.flush()
		c.fail(hbase.StepRequest, c.read())
	}

	c.mu.Lock()
	left := c.awaiting
	c.awaiting, c.out, c.spare = nil, nil, nil
	c.mu.Unlock()
	if err == nil {
		if c.logEnd(len(left)); len(left) > 0 {
			c.link.server.noteSnub(c.err)
		}
	}
	for _, a := range left {
		a.receive(wire.Reply{Err: c.err})
	}
}

// fail closes the socket. The first cause is the one that requests get.
func (c *conn) fail(step hbase.Step, cause error) {
	if c.link.pool.ctx.Err() != nil {
		cause = hbase.ErrClosed
	}
	c.mu.Lock()
	socket := c.socket
	if c.err == nil {
		c.err = retry.At(step, c.link.server.Addr, cause)
		c.state.Store(failed)
	}
	c.mu.Unlock()
	if socket != nil {
		socket.Close()
	}
}

func (c *conn) read() error {
	r, codec := bufio.NewReaderSize(c.stream, readBuffer), c.link.codec()
	for {
		reply, err := wire.ReadReply(r, c.link.server.Addr, c.link.pool.cfg.MaxReplySize)
		switch {
		case err != nil && reply.Err == nil:
			return c.explain(err)
		case reply.ID == wire.RefusalID && reply.Err != nil:
			return diagnose(reply.Err)
		}
		if a, ok := c.settle(reply.ID); ok {
			if codec != nil {
				reply.Expand(codec, c.link.pool.cfg.MaxReplySize)
			}
			a.receive(reply)
		} else {
			reply.Release()
		}
		if err != nil {
			return err
		}
	}
}

// settle notes a reply, and returns who awaits it.
func (c *conn) settle(id uint32) (awaited, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	a, ok := c.awaiting[id]
	delete(c.awaiting, id)
	c.consumed = max(c.consumed, a.end)
	if !c.answered {
		c.link.server.served.Store(true)
	}
	c.answered, c.forgotten, c.owedSince = true, 0, time.Time{}
	if len(c.awaiting) > 0 {
		c.owedSince = time.Now()
	}
	return a, ok
}

// explain adds to a failure what a user should check, if the other end has
// never answered as HBase does.
func (c *conn) explain(err error) error {
	c.mu.Lock()
	answered := c.answered
	c.mu.Unlock()
	if answered {
		return hungUp(err)
	}
	if err = diagnose(err); isMismatch(err) {
		return err
	}
	service := c.link.service
	if service == wire.RegistryService {
		service += ", as masters do from HBase 2.3 and region servers from 2.5"
	}
	return fmt.Errorf("%w (no HBase reply has come on this connection: is it an RPC port that serves %s?)", err, service)
}

// forget gives up on a request. If it returns false, the receiver has been or is
// about to be called.
//
// A socket that has owed a reply for most of the RPC timeout, and sent nothing,
// is taken for dead. One caller's short deadline therefore never closes it.
func (c *conn) forget(id uint32) bool {
	c.mu.Lock()
	a, ok := c.awaiting[id]
	var silence time.Duration
	if ok {
		delete(c.awaiting, id)
		if c.forgotten++; c.forgotten > 1 || len(c.awaiting) == 0 {
			silence = time.Since(c.owedSince)
		}
	}
	c.mu.Unlock()
	if o, hooked := a.receiver.(*observed); hooked {
		o.report(0, context.DeadlineExceeded)
	}
	if silence > c.link.pool.cfg.RPCTimeout/4*3 {
		c.fail(hbase.StepRequest, c.explain(fmt.Errorf("connection dropped after %v of silence", silence.Round(time.Millisecond))))
	}
	return ok
}

// noAnswer is the error for a request that was given up on this connection.
func (c *conn) noAnswer() error {
	if c.atKDC.Load() {
		return retry.At(hbase.StepConnect, c.link.server.Addr, fmt.Errorf("%w from the KDC", retry.ErrNoAnswer))
	} else if c.state.Load() == dialling {
		return retry.At(hbase.StepConnect, c.link.server.Addr, retry.ErrNoAnswer)
	}
	return retry.At(hbase.StepRequest, c.link.server.Addr, c.explain(retry.ErrNoAnswer))
}
