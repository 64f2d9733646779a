package remora

import (
	"context"
	"fmt"
	"sync"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/internal/native"
	"github.com/remora-hbase/remora/internal/observe"
	"github.com/remora-hbase/remora/internal/order"
	"github.com/remora-hbase/remora/internal/prefix"
	"github.com/remora-hbase/remora/telemetry"
)

// A Client is a connection to a cluster. It is safe for concurrent use, and one
// is enough for a whole program.
type Client struct {
	transport driver.Transport
	// config is a function so that printing a Client cannot show a password.
	config func() Config
	closed func()
}

// Connect connects to the cluster that a URL names. See [ParseConfig] for its
// forms and for the other sources of settings.
func Connect(ctx context.Context, url string) (*Client, error) {
	cfg, err := ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("configuration: %w", err)
	}
	return ConnectConfig(ctx, cfg)
}

// ConnectConfig connects with exactly the given Config. It returns once
// ZooKeeper or the registry has said where hbase:meta is, any Kerberos, TLS or
// compression has been tried on that server, and the tables of [Config.Warm] are
// warm. The context bounds only that, and not the life of the Client.
func ConnectConfig(ctx context.Context, cfg Config) (*Client, error) {
	return ConnectWith(ctx, cfg, openNative)
}

// ConnectWith is ConnectConfig for the packages that bring a transport of their own,
// such as thrift. It gives open a Config that is checked and has its defaults.
func ConnectWith(ctx context.Context, cfg Config, open func(context.Context, Config) (driver.Transport, error)) (*Client, error) {
	cfg = cfg.withDefaults()
	if err := cfg.check(); err != nil {
		return nil, fmt.Errorf("configuration: %w", err)
	}
	transport, err := open(ctx, cfg)
	if err != nil {
		return nil, err
	}
	c := &Client{config: func() Config { return cfg }, transport: prefix.Add(observe.Operations(order.Keep(transport), cfg.Hooks), cfg.TablePrefix)}
	if err := c.transport.Warm(ctx, cfg.Warm); err != nil {
		c.Close()
		return nil, err
	}
	if cfg.Hooks.Open != nil {
		if closed := cfg.Hooks.Open(c.State); closed != nil {
			c.closed = sync.OnceFunc(closed)
		}
	}
	return c, nil
}

func openNative(ctx context.Context, cfg Config) (driver.Transport, error) {
	settled, err := cfg.native()
	if err != nil {
		return nil, fmt.Errorf("configuration: %w", err)
	}
	return native.Connect(ctx, settled)
}

// Warm caches every region of the tables and dials their servers, so that no first
// call has to. It takes one scan of hbase:meta for each table and 96 MiB, and sends
// nothing to the tables' own regions. A server that cannot be dialled is not an error.
func (c *Client) Warm(ctx context.Context, tables ...string) error {
	return c.transport.Warm(ctx, tables)
}

// Table returns a handle on "table" or "namespace:table". It does no I/O, so a
// wrong name shows in the first call.
func (c *Client) Table(name string) *Table { return &Table{name: name, transport: c.transport} }

// Close fails the calls in progress with [hbase.ErrClosed], and returns once the
// client's sockets and goroutines are gone. It can be called more than once.
func (c *Client) Close() {
	if c.transport.Close(); c.closed != nil {
		c.closed()
	}
}

// State returns a snapshot of the client's servers, queues and cache. It does no I/O.
func (c *Client) State() telemetry.State { return c.transport.State() }

// Config returns the settings in force.
func (c *Client) Config() Config { return c.config() }

// Transport is for the packages that build on a Client, such as admin.
func (c *Client) Transport() driver.Transport { return c.transport }
