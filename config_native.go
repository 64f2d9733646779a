package remora

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os/user"
	"strings"
	"time"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/internal/native"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/rpc"
	"github.com/remora-hbase/remora/internal/wire"
)

// native returns a checked Config in the form that the native transport takes.
func (c Config) native() (native.Config, error) {
	if len(c.Thrift.Servers) > 0 {
		return native.Config{}, errNeedsThrift
	}
	zooKeeper, zkErr := withPorts(c.ZooKeeper, zooKeeperPort)
	registry, registryErr := withPorts(c.Registry, masterPort)
	log := orSilent(c.Logger)
	auth, authErr := c.Kerberos.authenticator(log)
	startTLS, tlsErr := c.TLS.Handshaker(log)
	codec, codecErr := c.codec()
	if err := cmp.Or(zkErr, registryErr, authErr, tlsErr, codecErr); err != nil {
		return native.Config{}, err
	}
	if c.User == "" {
		c.User = "remora"
		if u, err := user.Current(); err == nil {
			c.User = u.Username
		}
	}
	if c.Dial == nil {
		c.Dial = new(net.Dialer).DialContext
	}
	attempt := func(d time.Duration) time.Duration { return cmp.Or(d, c.RPCTimeout) }
	return native.Config{
		ZooKeeper: zooKeeper, ZNode: "/" + strings.Trim(c.ZNode, "/"), Registry: registry,
		RPC: rpc.Config{
			Dial: c.Dial, User: c.User, MaxReplySize: c.MaxReplySize, DisableMerging: c.DisableMerging,
			TLS: startTLS, Auth: auth, AllowSimple: c.Kerberos.AllowSimple, Codec: codec, Hooks: c.Hooks, Log: log,
			ConnectTimeout: c.ConnectTimeout, ConnectPause: c.Pause, ConnectAttempts: c.ConnectAttempts,
			RPCTimeout: max(c.RPCTimeout, c.ReadTimeout, c.WriteTimeout, c.ScanTimeout, c.MetaReadTimeout),
			PerClient:  rpc.Limits{Calls: c.MaxCalls, Bytes: c.MaxBytes, Scanners: c.MaxScanners},
			PerServer:  rpc.Limits{Calls: c.MaxServerCalls, Bytes: c.MaxServerBytes, Scanners: c.MaxServerScanners},
		},
		Retry: retry.Policy{
			Timeout: c.Timeout, MetaTimeout: c.MetaTimeout, Pause: c.Pause, OverloadPause: c.OverloadPause, Attempts: c.Attempts,
			ZooKeeperAttempts: c.ZooKeeperAttempts, ZooKeeperPause: c.ZooKeeperPause,
		},
		Attempt: native.Timeouts{
			Read: attempt(c.ReadTimeout), Write: attempt(c.WriteTimeout), Scan: attempt(c.ScanTimeout),
			Meta: attempt(c.MetaReadTimeout), ZooKeeper: attempt(c.ZooKeeperTimeout), Other: c.RPCTimeout,
		},
		MaxCellSize: c.MaxCellSize, ScanPageSize: c.ScanPageSize,
	}, nil
}

func orSilent(log *slog.Logger) *slog.Logger {
	if log == nil {
		return slog.New(slog.DiscardHandler)
	}
	return log
}

// codec returns nil if compression is off.
func (c Config) codec() (driver.Codec, error) {
	switch {
	case c.Compression == "":
		return nil, nil
	case c.Compression == Gzip:
		return wire.Gzip{}, nil
	case c.Compression != Snappy:
		return nil, fmt.Errorf("compression %q is not %s or %s", c.Compression, Gzip, Snappy)
	case c.Snappy == nil:
		return nil, fmt.Errorf("to compress with Snappy, set Config.Snappy to Codec of package %s/snappy: %w", module, errors.ErrUnsupported)
	}
	return c.Snappy, nil
}
