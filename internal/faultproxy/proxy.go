// Package faultproxy stands between an HBase client and a server, on loopback,
// to add delay and to watch, alter, lose or cut replies.
package faultproxy

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// A Proxy forwards connections to one server.
type Proxy struct {
	listener net.Listener
	target   string
	delay    atomic.Int64
	hook     atomic.Pointer[Hook]
	edit     atomic.Pointer[Edit]

	mu    sync.Mutex
	conns map[net.Conn]struct{} // nil once closed
	wg    sync.WaitGroup
}

// Listen starts a proxy at addr for the server at target.
func Listen(addr, target string) (*Proxy, error) {
	l, err := new(net.ListenConfig).Listen(context.Background(), "tcp", addr)
	if err != nil {
		return nil, err
	}
	p := &Proxy{listener: l, target: target, conns: map[net.Conn]struct{}{}}
	p.wg.Go(func() {
		for {
			client, err := l.Accept()
			if err != nil {
				return
			}
			p.wg.Go(func() { p.serve(client) })
		}
	})
	return p, nil
}

// Addr returns the address to dial in place of the server's.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// SetDelay adds d to every round trip.
func (p *Proxy) SetDelay(d time.Duration) { p.delay.Store(int64(d)) }

// SetHook has h decide the fate of each reply; nil forwards them all. Only
// connections opened after the first SetHook are parsed and shown to hooks.
func (p *Proxy) SetHook(h Hook) { p.hook.Store(&h) }

// CutAll closes the open connections. New ones are still accepted.
func (p *Proxy) CutAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for c := range p.conns {
		c.Close()
	}
}

// Close stops the proxy and waits for its goroutines.
func (p *Proxy) Close() {
	p.listener.Close()
	p.mu.Lock()
	for c := range p.conns {
		c.Close()
	}
	p.conns = nil
	p.mu.Unlock()
	p.wg.Wait()
}

func (p *Proxy) track(c net.Conn, open bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if open && p.conns != nil {
		p.conns[c] = struct{}{}
		return true
	}
	delete(p.conns, c)
	return false
}

func (p *Proxy) serve(client net.Conn) {
	defer client.Close()
	if !p.track(client, true) {
		return
	}
	defer p.track(client, false)
	server, err := new(net.Dialer).DialContext(context.Background(), "tcp", p.target)
	if err != nil {
		return
	}

	// The whole delay goes on the way back: one sleep is more exact than two.
	back := newDelayLine(client, &p.delay)
	up, down := func() { _, _ = io.Copy(server, client) }, func() { _, _ = io.Copy(back, server) }
	if p.hook.Load() != nil {
		s := &session{hook: &p.hook, edit: p.edit.Load(), requests: map[uint32]*Exchange{}}
		up, down = func() { s.forwardRequests(server, client) }, func() { s.forwardReplies(back, server) }
	}
	p.wg.Go(func() {
		up()
		server.Close()
	})
	down()
	back.drain()
}
