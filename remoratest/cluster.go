// Package remoratest runs an HBase cluster inside a test. It speaks the real
// protocol, so the code under test needs only its URL, and it can be made to
// misbehave. It stores nothing on disk, and refuses by name what it lacks.
package remoratest

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/server"
)

// Config describes a Cluster. A zero field takes its default.
type Config struct {
	// Servers is the number of region servers, up to 256. The default is 2.
	Servers int
	// Addr is where the cluster answers as ZooKeeper, the RPC registry and the
	// master. The default is a free port of 127.0.0.1.
	Addr string
	// InMemory replaces sockets with pipes, so that the cluster can run on the
	// clock of testing/synctest. Only clients made from ClientConfig reach it.
	InMemory bool
	// ScannerLease is how long an unused scanner lives. The default is 60 s.
	ScannerLease time.Duration
}

// A Cluster is an HBase in memory. It is safe for concurrent use.
//
// Its methods return no errors, since they fail only when misused, as with a table
// that does not exist. That fails the test, or panics in a Cluster from New.
type Cluster struct {
	server *server.Cluster
	pipes  *pipes
	t      testing.TB

	mu     sync.Mutex
	client *remora.Client
}

// Start returns a running cluster, which stops with the test.
func Start(t testing.TB, cfg Config) *Cluster {
	t.Helper()
	c, err := New(cfg)
	if err != nil {
		t.Fatalf("remoratest: %v", err)
	}
	c.t = t
	t.Cleanup(c.Close)
	return c
}

// New is Start for TestMain, an example or a program. The caller must Close it.
func New(cfg Config) (*Cluster, error) {
	c, settings := new(Cluster), server.Config{Addr: cfg.Addr, Servers: cfg.Servers, ScannerLease: cfg.ScannerLease}
	if cfg.InMemory {
		c.pipes = &pipes{listeners: map[string]*pipeListener{}}
		settings.Listen = c.pipes.listen
	}
	var err error
	if c.server, err = server.Start(settings); err != nil {
		return nil, err
	}
	return c, nil
}

// Close stops the cluster and the client that Client returned.
func (c *Cluster) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.client != nil {
		c.client.Close()
	}
	c.server.Close()
}

func (c *Cluster) must(err error) {
	if err != nil && c.t == nil {
		panic("remoratest: " + err.Error())
	} else if err != nil {
		c.t.Helper()
		c.t.Fatalf("remoratest: %v", err)
	}
}

// URL names the cluster, for remora.Connect or REMORA_URL.
func (c *Cluster) URL() string { return c.server.URL() }

// Addr returns the host and port to give other clients as the ZooKeeper quorum, or
// as a master for the RPC registry.
func (c *Cluster) Addr() string { return c.server.Addr() }

// ClientConfig returns a Config for the cluster, which ignores the environment.
func (c *Cluster) ClientConfig() remora.Config {
	cfg := remora.Config{ZooKeeper: []string{c.Addr()}}
	if c.pipes != nil {
		cfg.Dial = c.pipes.dial
	}
	return cfg
}

// Client returns a client with the default settings, the same one each time.
func (c *Cluster) Client() *remora.Client {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.client == nil {
		var err error
		c.client, err = remora.ConnectConfig(context.Background(), c.ClientConfig())
		c.must(err)
	}
	return c.client
}

// CreateTable creates a table of one region whose families keep one version, and
// returns a handle on it from Client. It creates the namespace too, if need be.
func (c *Cluster) CreateTable(name string, families ...string) *remora.Table {
	schema := hbase.TableSchema{Name: name}
	for _, family := range families {
		schema.Families = append(schema.Families, hbase.Family{Name: family})
	}
	return c.CreateTableFrom(schema)
}

// CreateTableFrom is the full form of CreateTable.
func (c *Cluster) CreateTableFrom(schema hbase.TableSchema, splitKeys ...string) *remora.Table {
	if namespace, _, named := strings.Cut(schema.Name, ":"); named && namespace != "default" {
		if err := c.Client().Transport().CreateNamespace(context.Background(), hbase.Namespace{Name: namespace}); !errors.Is(err, hbase.ErrNamespaceExists) {
			c.must(err)
		}
	}
	c.must(c.server.CreateTable(schema, splitKeys))
	return c.Client().Table(schema.Name)
}

// AdvanceClock moves the clock that stamps and expires cells. It does not affect
// deadlines or scanner leases.
func (c *Cluster) AdvanceClock(d time.Duration) { c.server.AdvanceClock(d) }

// OpenScanners returns the number of scanners that the servers hold. A client
// closes them in the background, just after a loop ends.
func (c *Cluster) OpenScanners() int { return c.server.OpenScanners() }
