package kerberos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/driver"
)

// A client is one principal, and its tickets.
type client struct {
	cfg         remora.KerberosConfig
	conf        *conf
	log         *slog.Logger
	name        principal
	credentials credentials

	granting *slot

	mu       sync.Mutex
	services map[principal]*slot
	// known has the principal that each server last proved to be.
	known map[driver.Peer]principal
}

func newClient(cfg remora.KerberosConfig, log *slog.Logger) (_ *client, err error) {
	if i := slices.IndexFunc(cfg.Protection, func(p remora.Protection) bool { return p < remora.Authentication || p > remora.Privacy }); i >= 0 {
		return nil, fmt.Errorf("%v is not a level of protection", cfg.Protection[i])
	}
	c := &client{cfg: cfg, log: log, granting: newSlot(), services: map[principal]*slot{}, known: map[driver.Peer]principal{}}
	if c.conf, err = loadConf(cfg.Krb5Conf); err == nil {
		c.credentials, err = newCredentials(cfg, c.conf)
	}
	if err == nil {
		c.name, err = c.credentials.owner(parsePrincipal(cfg.Principal))
	}
	if err != nil {
		return nil, failed(err)
	}
	if c.name.realm = cmp.Or(c.name.realm, c.conf.get("default_realm")); c.name.realm == "" {
		return nil, failed(fmt.Errorf("principal %s has no realm, and %s has no default_realm", c.name.name, c.conf.path))
	}
	return c, nil
}

// A slot holds the ticket for one service. Callers who find none share one request.
type slot struct {
	ticket atomic.Pointer[ticket]

	// turn is held while the KDC is asked, and guards the rest.
	turn     chan struct{}
	failure  error
	failedAt time.Time
}

func newSlot() *slot { return &slot{turn: make(chan struct{}, 1)} }

// failureLife is how long a failure answers for the KDC, so that calls cannot flood it.
const failureLife = 250 * time.Millisecond

// get returns a usable ticket other than stale, fetching one if it must.
func (s *slot) get(ctx context.Context, stale *ticket, fetch func() (*ticket, error)) (*ticket, error) {
	if t := s.ticket.Load(); t != stale && t.usable() {
		return t, nil
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, errors.New("the KDC has not answered")
	}
	if t := s.ticket.Load(); t != stale && t.usable() {
		return t, nil
	} else if time.Since(s.failedAt) < failureLife {
		return nil, s.failure
	}
	t, err := fetch()
	if err == nil {
		s.ticket.Store(t)
	} else if ctx.Err() == nil {
		s.failure, s.failedAt = err, time.Now()
	}
	return t, err
}

func (c *client) grantingTicket(ctx context.Context, stale *ticket) (*ticket, error) {
	return c.granting.get(ctx, stale, func() (*ticket, error) {
		earlier := c.granting.ticket.Load()
		t, err := c.credentials.ticket(ctx, c.conf, c.name, earlier)
		if err == nil && (earlier == nil || t.end.After(earlier.end)) {
			c.log.Info("logged in to Kerberos", "principal", c.name.String(), "from", c.credentials.String(), "until", t.end)
		}
		return t, err
	})
}

func (c *client) serviceTicket(ctx context.Context, service principal, stale *ticket) (*ticket, error) {
	c.mu.Lock()
	s := c.services[service]
	if s == nil {
		s = newSlot()
		c.services[service] = s
	}
	c.mu.Unlock()
	return s.get(ctx, stale, func() (t *ticket, err error) {
		// The KDC can refuse a ticket that looks good from here, as after a change of its keys.
		var refused *ticket
		for range 2 {
			tgt, tgtErr := c.grantingTicket(ctx, refused)
			if tgtErr != nil {
				return nil, tgtErr
			}
			if t, err = c.conf.serviceTicket(ctx, c.name, tgt, service); !errors.Is(err, errStaleTicket) {
				break
			}
			refused = tgt
		}
		return t, err
	})
}

// Maintain implements driver.Authenticator. It replaces each ticket with a third of its
// life left, so the KDC can be down for that long before a new connection needs it.
func (c *client) Maintain(ctx context.Context) {
	for pause, failing := time.Second, false; ; {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
		var err error
		if pause, err = c.refresh(ctx); err != nil && !failing && ctx.Err() == nil {
			c.log.Warn("a Kerberos ticket cannot be renewed", "principal", c.name.String(), "error", err)
		}
		failing = err != nil
	}
}

// refresh replaces the tickets that are due, and returns when to look again.
func (c *client) refresh(ctx context.Context) (pause time.Duration, err error) {
	tgt := c.granting.ticket.Load()
	if tgt == nil {
		return time.Second, nil
	}
	if pause = tgt.life(); tgt.due() {
		var next *ticket
		if next, err = c.grantingTicket(ctx, tgt); err == nil && !next.end.After(tgt.end) {
			err = fmt.Errorf("that in the %s ends at %s: run kinit", c.credentials, tgt.end.Format(time.RFC3339))
		}
		tgt = cmp.Or(next, tgt)
	}
	c.mu.Lock()
	services := maps.Clone(c.services)
	c.mu.Unlock()
	for service, s := range services {
		// One that has lapsed is left until it is wanted: its server may be gone.
		if t := s.ticket.Load(); t.usable() {
			if pause = min(pause, t.life()); err == nil && t.due() && tgt.end.Sub(t.end) > time.Second {
				_, err = c.serviceTicket(ctx, service, t)
			}
		}
	}
	return min(max(pause/16, 250*time.Millisecond), time.Minute), err
}
