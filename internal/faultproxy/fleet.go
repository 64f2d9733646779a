package faultproxy

import (
	"context"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A Fleet puts a Proxy in front of each server that a client dials through it. The
// zero Fleet is ready for use.
type Fleet struct {
	// Direct lists addresses to leave alone, such as ZooKeeper's.
	Direct []string
	// Edit, if set, is each proxy's.
	Edit Edit

	hook atomic.Pointer[Hook]

	mu      sync.Mutex
	proxies map[string]*Proxy
	delay   time.Duration
}

// Dial is a dialer for the client.
func (f *Fleet) Dial(ctx context.Context, network, addr string) (_ net.Conn, err error) {
	if !slices.Contains(f.Direct, addr) {
		if addr, err = f.front(addr); err != nil {
			return nil, err
		}
	}
	return new(net.Dialer).DialContext(ctx, network, addr)
}

func (f *Fleet) front(addr string) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.proxies[addr] == nil {
		p, err := Listen("127.0.0.1:0", addr)
		if err != nil {
			return "", err
		}
		p.SetDelay(f.delay)
		p.edit.Store(&f.Edit)
		p.SetHook(func(e *Exchange) Verdict {
			if hook := f.hook.Load(); hook != nil && *hook != nil {
				return (*hook)(e)
			}
			return Forward
		})
		if f.proxies == nil {
			f.proxies = map[string]*Proxy{}
		}
		f.proxies[addr] = p
	}
	return f.proxies[addr].Addr(), nil
}

// Len returns the number of servers that have been dialled.
func (f *Fleet) Len() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.proxies)
}

func (f *Fleet) each(do func(*Proxy)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, p := range f.proxies {
		do(p)
	}
}

// SetHook has h decide the fate of each reply; nil forwards them all.
func (f *Fleet) SetHook(h Hook) { f.hook.Store(&h) }

// SetDelay adds d to every round trip.
func (f *Fleet) SetDelay(d time.Duration) {
	f.mu.Lock()
	f.delay = d
	f.mu.Unlock()
	f.each(func(p *Proxy) { p.SetDelay(d) })
}

// CutAll closes the open connections.
func (f *Fleet) CutAll() { f.each((*Proxy).CutAll) }

// Close stops every proxy.
func (f *Fleet) Close() { f.each((*Proxy).Close) }
