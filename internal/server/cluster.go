// Package server is an HBase that lives in memory and speaks the real protocol:
// ZooKeeper's reads, the RPC registry, a master and region servers. It stores
// nothing on disk. What it lacks, it refuses by name.
//
// One lock guards the whole cluster, so every request is atomic, and a change of
// tables or regions is over before its reply is sent.
package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/store"
)

// MaxServers is the most region servers in a Cluster.
const MaxServers = 256

// Config describes a Cluster. A zero field takes its default.
type Config struct {
	// Addr is where ZooKeeper, the registry and the master all answer. The
	// default is a free port of 127.0.0.1.
	Addr string
	// Servers is the number of region servers. The default is 2. If Addr has a
	// port, they take those after it, where free.
	Servers int
	// ScannerLease is how long an unused scanner lives. The default is 60 s.
	ScannerLease time.Duration
	// Version is the release that the master claims. It changes no behaviour.
	Version string
	// Listen replaces TCP.
	Listen func(addr string) (net.Listener, error)
}

// A Cluster is a running server. Its methods are safe for concurrent use.
type Cluster struct {
	cfg     Config
	id      string
	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup

	mu      sync.Mutex
	master  *node
	servers []*node
	// skew is added to the clock, and lastID is the last region id or start code.
	skew   time.Duration
	lastID int64
	// turn picks the server for the next region.
	turn int

	meta       *table
	tables     map[string]*table
	regions    map[string]*region // by full name and by encoded name
	namespaces map[string]*pb.NamespaceDescriptor
	snapshots  map[string]*snapshot
	procedures procedures
	faults     []*Injection
}

// Start returns a cluster that is listening.
func Start(cfg Config) (_ *Cluster, err error) {
	cfg.Addr, cfg.Servers = cmp.Or(cfg.Addr, "127.0.0.1:0"), cmp.Or(cfg.Servers, 2)
	cfg.ScannerLease, cfg.Version = cmp.Or(cfg.ScannerLease, time.Minute), cmp.Or(cfg.Version, "2.6.4-remora")
	if cfg.Servers < 0 || cfg.Servers > MaxServers || cfg.ScannerLease < 0 {
		return nil, fmt.Errorf("a cluster needs 1 to %d servers, and a scanner lease that is not negative", MaxServers)
	}
	if cfg.Listen == nil {
		cfg.Listen = func(addr string) (net.Listener, error) {
			return new(net.ListenConfig).Listen(context.Background(), "tcp", addr)
		}
	}
	c := &Cluster{
		cfg: cfg, id: rand.Text(), tables: map[string]*table{}, regions: map[string]*region{}, snapshots: map[string]*snapshot{},
		namespaces: map[string]*pb.NamespaceDescriptor{"default": {Name: new("default")}, "hbase": {Name: new("hbase")}},
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.mu.Lock()
	err = c.startNodes()
	c.mu.Unlock()
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) startNodes() error {
	host, port, err := net.SplitHostPort(c.cfg.Addr)
	if err != nil {
		return err
	}
	if host == "" {
		host = "127.0.0.1" // every interface has to be asked for by address
	}
	advertised := host
	if ip := net.ParseIP(host); ip != nil && ip.IsUnspecified() {
		if advertised, err = os.Hostname(); err != nil {
			return err
		}
	}
	c.master = &node{cluster: c, bind: host, host: advertised}
	if err := c.master.listen(port); err != nil {
		return err
	}
	for i := range c.cfg.Servers {
		n := &node{cluster: c, bind: host, host: advertised}
		if port == "0" || n.listen(strconv.Itoa(c.master.port+1+i)) != nil {
			if err := n.listen("0"); err != nil {
				return err
			}
		}
		c.servers = append(c.servers, n)
	}

	c.meta = &table{name: locate.MetaTable, cells: store.New(locate.CompareMeta), enabled: true}
	if err := c.meta.setSchema(metaSchema()); err != nil {
		return err
	}
	c.meta.regions = []*region{{table: c.meta, id: 1, name: locate.MetaTable + ",,1", encoded: "1588230740"}}
	c.register(c.meta.regions[0], c.servers[0])
	return nil
}

// Addr returns the host and port of ZooKeeper, the registry and the master.
func (c *Cluster) Addr() string { return c.master.addr() }

// URL names the cluster by its ZooKeeper.
func (c *Cluster) URL() string { return "hbase+zk://" + c.Addr() + "/hbase" }

// Close stops the cluster and waits for its goroutines.
func (c *Cluster) Close() {
	c.mu.Lock()
	c.cancel()
	for _, n := range append([]*node{c.master}, c.servers...) {
		if n != nil {
			n.stop()
		}
	}
	c.mu.Unlock()
	c.workers.Wait()
}

// now is the cluster's clock, in Unix milliseconds.
func (c *Cluster) now() int64 { return time.Now().Add(c.skew).UnixMilli() }

// newID returns the time, or as soon after as has not been used.
func (c *Cluster) newID() int64 {
	c.lastID = max(c.lastID+1, c.now())
	return c.lastID
}
