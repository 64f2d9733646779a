package rpc

import (
	"sync"
	"time"
)

// RedialGap spaces out dials, so that many callers retrying a dead server do not
// each make their own.
const RedialGap = 20 * time.Millisecond

// A link is a place for one connection, refilled when that fails.
type link struct {
	pool    *Pool
	server  *Server
	service string
	// gathers is set where callers send requests of their own, and not shared ones.
	gathers bool
	// changed, if set, is called when a dial ends, with its error, and when a
	// socket has closed.
	changed func(dialErr error)

	mu       sync.Mutex
	conn     *conn
	lastDial time.Time
}

// get returns a connection that is open or being dialled.
func (l *link) get() (*conn, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.conn != nil && l.conn.state.Load() != failed {
		return l.conn, nil
	}
	wait := max(RedialGap-time.Since(l.lastDial), 0)
	c := newConn(l)
	if err := l.pool.Go(func() { c.run(wait) }); err != nil {
		return nil, err
	}
	l.conn, l.lastDial = c, time.Now().Add(wait)
	return c, nil
}

// current returns the latest connection, in whatever state, or nil.
func (l *link) current() *conn {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.conn
}
