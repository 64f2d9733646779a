package rpc

import (
	"math"
	"runtime"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/wire"
	"github.com/remora-hbase/remora/telemetry"
)

// queue adds a request to what flush will write. It never blocks.
func (c *conn) queue(req *wire.Request, now, deadline time.Time, to receiver) (id uint32, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return 0, c.err
	}
	before := c.queued
	id = c.append(req, deadline.Sub(now))
	if hook := c.link.pool.cfg.Hooks.Request; hook != nil {
		to = &observed{to, hook, telemetry.Request{Server: c.link.server.Addr, Method: req.Method, Sent: int(c.queued - before)}, now}
	}
	c.awaiting[id] = awaited{to, c.queued}
	if c.owedSince.IsZero() {
		c.owedSince = now
	}
	return id, nil
}

// append needs c.mu.
func (c *conn) append(req *wire.Request, timeout time.Duration) (id uint32) {
	id, c.nextID = c.nextID, (c.nextID+1)&math.MaxInt32
	before := len(c.out)
	c.out = req.Append(c.out, id, timeout)
	c.queued += int64(len(c.out) - before)
	return id
}

// unsent returns the bytes that wait behind the write in progress.
func (c *conn) unsent() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.out)
}

// flush sees to it that everything queued gets written. It never blocks.
// Requests that arrive during a write share the next one.
func (c *conn) flush() {
	c.mu.Lock()
	if c.writing || len(c.out) == 0 || c.state.Load() != open {
		c.mu.Unlock()
		return
	}
	c.writing = true
	if c.link.gathers && len(c.awaiting) > crowd {
		// Callers that are about to send can share this write.
		c.mu.Unlock()
		runtime.Gosched()
		c.mu.Lock()
	}
	if c.direct && c.queued-c.consumed <= directLimit && !c.write() {
		c.mu.Unlock()
		return
	}
	c.mu.Unlock()
	_ = c.link.pool.Go(func() { // a closed pool has failed the requests
		c.mu.Lock()
		defer c.mu.Unlock()
		for more := true; more; {
			more = c.write()
		}
	})
}

// write makes one write, with c.mu released meanwhile, and reports whether more
// is waiting.
func (c *conn) write() bool {
	b := c.out
	c.out, c.spare = c.spare, nil
	c.mu.Unlock()
	if _, err := c.stream.Write(b); err != nil {
		c.fail(hbase.StepRequest, c.explain(err))
	}
	c.mu.Lock()
	c.spare = wire.Reuse(b)
	c.writing = len(c.out) > 0 && c.err == nil
	return c.writing
}
