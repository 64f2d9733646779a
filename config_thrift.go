package remora

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A ThriftConfig says how to reach a cluster through its Thrift servers. A zero field
// takes its default.
type ThriftConfig struct {
	// Servers are "host:port". Calls are spread over those that answer.
	Servers []string
	// API is 1 or 2, as the servers run. The default is 1.
	API int
	// Framed and Compact must be as the servers have them.
	Framed, Compact bool

	// PoolSize is the most sockets, each of which carries one call at a time. The
	// default is 32.
	PoolSize int
	// PoolWait bounds the wait for a socket while all are busy, after which a call
	// fails with [hbase.ErrOverloaded]. The default is the call's deadline.
	PoolWait time.Duration
	// PoolIdle is how long an unused socket is kept. It shortens by itself if a
	// server closes idle sockets sooner. The default is 45 s.
	PoolIdle time.Duration
	// PoolLifetime is the age at which a socket is replaced. The default is 30 min.
	PoolLifetime time.Duration
}

const (
	thrift1Scheme = "hbase+thrift"
	thrift2Scheme = "hbase+thrift2"
	thriftPort    = "9090"
)

var errNeedsThrift = fmt.Errorf("to use Thrift servers, connect with package github.com/remora-hbase/remora/thrift: %w", errors.ErrUnsupported)

var thriftSettings = slices.Concat([]setting{
	{"table_prefix", text(func(d *draft) *string { return &d.TablePrefix })},
	{"hbase.regionserver.thrift.framed", flag(func(d *draft) *bool { return &d.Thrift.Framed })},
	{"framed", flag(func(d *draft) *bool { return &d.Thrift.Framed })},
	{"hbase.regionserver.thrift.compact", flag(func(d *draft) *bool { return &d.Thrift.Compact })},
	{"compact", flag(func(d *draft) *bool { return &d.Thrift.Compact })},
	{"pool_size", count(func(d *draft) *int { return &d.Thrift.PoolSize }, 0)},
},
	timing(func(d *draft) *time.Duration { return &d.Thrift.PoolWait }, "pool_wait"),
	timing(func(d *draft) *time.Duration { return &d.Thrift.PoolIdle }, "pool_idle"),
	timing(func(d *draft) *time.Duration { return &d.Thrift.PoolLifetime }, "pool_lifetime"),
)

func (t ThriftConfig) withDefaults() ThriftConfig {
	if len(t.Servers) > 0 {
		t.API, t.PoolSize = cmp.Or(t.API, 1), cmp.Or(t.PoolSize, 32)
		t.PoolIdle, t.PoolLifetime = cmp.Or(t.PoolIdle, 45*time.Second), cmp.Or(t.PoolLifetime, 30*time.Minute)
	}
	return t
}

func (c Config) checkThrift() error {
	t := c.Thrift
	switch {
	case len(t.Servers) == 0:
		return nil
	case len(c.ZooKeeper)+len(c.Registry) > 0:
		return errors.New("both Thrift.Servers and ZooKeeper or Registry are set")
	case t.API != 1 && t.API != 2:
		return fmt.Errorf("Thrift.API is %d, not 1 or 2", t.API)
	case t.PoolSize < 0 || min(t.PoolWait, t.PoolIdle, t.PoolLifetime) < 0:
		return errors.New("a setting of the Thrift pool is negative")
	}
	full, err := withPorts(t.Servers, thriftPort)
	if err == nil && !slices.Equal(full, t.Servers) {
		return fmt.Errorf("Thrift.Servers %s are not all host:port", strings.Join(t.Servers, ", "))
	}
	return err
}

func (d *draft) readThriftAddress(scheme, hosts, path string) (err error) {
	if path != "" {
		return fmt.Errorf("%s takes no path, but has %q", scheme, "/"+path)
	}
	if d.Thrift.API = 1; scheme == thrift2Scheme {
		d.Thrift.API = 2
	}
	d.Thrift.Servers, err = hostList(hosts, thriftPort)
	return err
}
