package remora

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/telemetry"
)

// ErrNoCluster means that a configuration names no server.
var ErrNoCluster = errors.New("no cluster is named")

// A Config says how to reach a cluster. Write one out, or start from
// [ParseConfig]. A zero field takes its default.
type Config struct {
	// ZooKeeper is the quorum, as "host" or "host:port". The default port is 2181.
	ZooKeeper []string
	// ZNode is the cluster's parent znode. The default is "/hbase".
	ZNode string
	// Registry lists masters or region servers to ask in place of ZooKeeper.
	// The default port is 16000. Set this or ZooKeeper, not both.
	Registry []string
	// Thrift names Thrift servers to use in place of both. It needs package thrift.
	Thrift ThriftConfig

	// TablePrefix goes before every table name that the client is given. Tables
	// without it are not listed. One that ends in a colon is a namespace.
	TablePrefix string

	// User is the name given to servers that have no Kerberos. The default is the
	// process's user.
	User string
	// Kerberos and TLS secure the connections to HBase's servers. Both are off by default.
	Kerberos KerberosConfig
	TLS      TLSConfig

	// Compression is [Gzip] or [Snappy], for the cells that are sent and received. The
	// default is none. For Snappy, set Snappy to snappy.Codec, of package
	// github.com/remora-hbase/remora/snappy.
	Compression string
	Snappy      driver.Codec

	// Logger is told of connections, cut-offs, logins and retries. The default is silence.
	Logger *slog.Logger
	// Hooks follow each call. Package otelremora makes those for OpenTelemetry.
	Hooks telemetry.Hooks

	// Warm names tables for which connecting also does [Client.Warm].
	Warm []string

	// Timeout bounds a call whose context has no deadline, and in such a scan
	// each wait for the server. The default is 30 s. Every other limit on time or
	// on attempts can only end a call sooner.
	Timeout time.Duration
	// MetaTimeout bounds a call's search for its region, over all attempts. The
	// default is the call's deadline.
	MetaTimeout time.Duration

	// RPCTimeout bounds one attempt. The default is 15 s.
	RPCTimeout time.Duration
	// These take its place for a read, a write, a page of a scan, a read of
	// hbase:meta and a read of ZooKeeper. Their default is RPCTimeout.
	ReadTimeout, WriteTimeout, ScanTimeout, MetaReadTimeout, ZooKeeperTimeout time.Duration
	// ConnectTimeout bounds one dial. The default is 10 s.
	ConnectTimeout time.Duration

	// Pause is the first wait between attempts. It doubles, up to 50 times its
	// length, and is shortened at random by up to half. The default is 20 ms.
	Pause time.Duration
	// OverloadPause takes its place after a server has said that it is busy. The
	// default, and the least, is Pause.
	OverloadPause time.Duration
	// ZooKeeperPause, if set, takes its place while ZooKeeper cannot be reached. It
	// does not grow.
	ZooKeeperPause time.Duration

	// Attempts caps the attempts of a call; 1 turns retries off. The default
	// is as many as fit before the deadline.
	Attempts int
	// ZooKeeperAttempts, if set, caps those that find ZooKeeper out of reach, which
	// then do not count towards Attempts.
	ZooKeeperAttempts int
	// ConnectAttempts is how many dials, Pause apart, one attempt can make. The
	// default is 1.
	ConnectAttempts int

	// MaxCalls caps the reads and writes in progress, MaxBytes their encoded size,
	// and MaxScanners the scans. Past a cap, a call fails at once with
	// [hbase.ErrOverloaded]. The defaults are 100,000, 1 GiB and 50,000.
	MaxCalls, MaxBytes, MaxScanners int
	// These cap the same for one server. The defaults are 20,000, 512 MiB and 20,000.
	MaxServerCalls, MaxServerBytes, MaxServerScanners int

	// MaxCellSize is the largest cell that a write may hold, counting its key.
	// The default is 10 MiB, as on the servers. Negative means no limit.
	MaxCellSize int
	// MaxReplySize is the largest reply or row that is accepted. The default
	// is 256 MiB.
	MaxReplySize int
	// ScanPageSize is about how many bytes a scan fetches at a time. It holds
	// two pages. The default is 2 MiB.
	ScanPageSize int

	// WriteBufferSize is the default size of a writer's buffer. The default is 2 MiB.
	WriteBufferSize int

	// DisableMerging keeps the calls of different callers out of one request.
	DisableMerging bool

	// Dial opens connections to ZooKeeper and to the servers. It must honour
	// its context. The default is a net.Dialer, with TCP keep-alive.
	Dial func(ctx context.Context, network, addr string) (net.Conn, error)
}

const (
	zooKeeperPort    = "2181"
	masterPort       = "16000"
	regionServerPort = "16020"
)

func (c Config) withDefaults() Config {
	c.ZNode = cmp.Or(c.ZNode, "/hbase")
	c.Timeout = cmp.Or(c.Timeout, 30*time.Second)
	c.RPCTimeout = cmp.Or(c.RPCTimeout, 15*time.Second)
	c.ConnectTimeout = cmp.Or(c.ConnectTimeout, 10*time.Second)
	c.Pause = cmp.Or(c.Pause, 20*time.Millisecond)
	c.ConnectAttempts = cmp.Or(c.ConnectAttempts, 1)
	c.MaxCalls, c.MaxServerCalls = cmp.Or(c.MaxCalls, 100_000), cmp.Or(c.MaxServerCalls, 20_000)
	c.MaxBytes, c.MaxServerBytes = cmp.Or(c.MaxBytes, 1<<30), cmp.Or(c.MaxServerBytes, 512<<20)
	c.MaxScanners, c.MaxServerScanners = cmp.Or(c.MaxScanners, 50_000), cmp.Or(c.MaxServerScanners, 20_000)
	c.MaxCellSize = cmp.Or(c.MaxCellSize, 10<<20)
	c.MaxReplySize = cmp.Or(c.MaxReplySize, 256<<20)
	c.ScanPageSize = cmp.Or(c.ScanPageSize, 2<<20)
	c.WriteBufferSize = cmp.Or(c.WriteBufferSize, 2<<20)
	c.Thrift, c.Kerberos, c.TLS = c.Thrift.withDefaults(), c.Kerberos.withDefaults(), c.TLS.withDefaults()
	return c
}

func (c Config) check() error {
	for field, value := range reflect.ValueOf(c).Fields() {
		if value.CanInt() && value.Int() < 0 && field.Name != "MaxCellSize" {
			return fmt.Errorf("%s is negative", field.Name)
		}
	}
	switch {
	case !c.NamesCluster():
		return fmt.Errorf("%w: give a URL such as hbase+zk://host:2181/hbase, or set REMORA_URL or HBASE_CONF_DIR", ErrNoCluster)
	case len(c.ZooKeeper) > 0 && len(c.Registry) > 0:
		return errors.New("both ZooKeeper and Registry are set")
	case !strings.HasPrefix(c.ZNode, "/"):
		return fmt.Errorf("the znode parent %q does not begin with /", c.ZNode)
	}
	return c.checkThrift()
}

// NamesCluster reports whether c says where a cluster is.
func (c Config) NamesCluster() bool {
	return len(c.ZooKeeper)+len(c.Registry)+len(c.Thrift.Servers) > 0
}

// withPorts checks a list of addresses, and adds the port where there is none.
func withPorts(addrs []string, port string) ([]string, error) {
	var full []string
	for _, addr := range addrs {
		addr = strings.TrimSpace(addr)
		host, p, err := net.SplitHostPort(addr)
		if err != nil {
			host, p = strings.Trim(addr, "[]"), port
		}
		if host == "" || strings.ContainsAny(host, " \t\n/@?#,;") || err != nil && strings.Contains(host, ":") && net.ParseIP(host) == nil {
			return nil, fmt.Errorf("address %q is not host or host:port", addr)
		}
		if n, err := strconv.ParseUint(p, 10, 16); err != nil || n == 0 {
			return nil, fmt.Errorf("address %q: %q is not a port", addr, p)
		}
		full = append(full, net.JoinHostPort(host, p))
	}
	return full, nil
}

const module = "github.com/remora-hbase/remora"

// The values of Config.Compression.
const (
	Gzip   = "gzip"
	Snappy = "snappy"
)
