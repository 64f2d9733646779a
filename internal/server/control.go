package server

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/store"
	"github.com/remora-hbase/remora/internal/wire"
)

// CreateTable creates a table without a client.
func (c *Cluster) CreateTable(schema hbase.TableSchema, splitKeys []string) error {
	m, err := wire.CreateTable(schema, splitKeys)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.createTable(m.GetTableSchema(), m.GetSplitKeys(), store.New(strings.Compare))
}

// withRegion acts on the open region that holds a key.
func (c *Cluster) withRegion(tableName, key string, act func(*region) error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	t, err := c.table(strings.TrimPrefix(tableName, "default:"))
	if tableName == locate.MetaTable {
		t = c.meta
	} else if err != nil {
		return err
	}
	r, err := c.open(t.regions[t.indexOf(key)].name)
	if err != nil {
		return err
	}
	return act(r)
}

// ServerOf returns the number of the server that holds a key.
func (c *Cluster) ServerOf(table, key string) (server int, err error) {
	err = c.withRegion(table, key, func(r *region) error {
		for c.servers[server] != r.server {
			server++
		}
		return nil
	})
	return server, err
}

// Move moves the region that holds a key to another server.
func (c *Cluster) Move(table, key string) error {
	return c.withRegion(table, key, func(r *region) error {
		from := r.server
		if c.move(r, nil); r.server == from {
			return refuse("no other server is running")
		}
		return nil
	})
}

// Split starts a new region at a key.
func (c *Cluster) Split(table, key string) error {
	return c.withRegion(table, key, func(r *region) error { return c.split(r, key) })
}

// Merge merges the region that holds a key with the next.
func (c *Cluster) Merge(table, key string) error {
	return c.withRegion(table, key, func(r *region) error {
		return c.merge([]*region{r, r.table.regions[r.table.indexOf(r.end)]})
	})
}

func (c *Cluster) withServer(i int, running bool, act func(*node) error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case i < 0 || i >= len(c.servers) || c.ctx.Err() != nil:
		return fmt.Errorf("there is no server %d: a running cluster has 0 to %d", i, len(c.servers)-1)
	case running && c.servers[i].process == nil:
		return fmt.Errorf("server %d is stopped", i)
	case !running && c.servers[i].process != nil:
		return fmt.Errorf("server %d is running", i)
	}
	return act(c.servers[i])
}

// Stop crashes a server, and opens its regions on the others, if there are any.
func (c *Cluster) Stop(server int) error {
	return c.withServer(server, true, func(n *node) error {
		n.stop()
		for _, r := range c.regionsOn(n) {
			c.register(r, c.pickServer(nil))
		}
		return nil
	})
}

// Restart starts a stopped server, which takes any regions that have none.
func (c *Cluster) Restart(server int) error {
	return c.withServer(server, false, func(n *node) error {
		if err := n.listen(strconv.Itoa(n.port)); err != nil {
			return err
		}
		for _, r := range c.regionsOn(nil) {
			c.register(r, n)
		}
		return nil
	})
}

// Freeze makes a server read and answer nothing, with its sockets open, until thaw
// is called.
func (c *Cluster) Freeze(server int) (thaw func(), err error) {
	err = c.withServer(server, true, func(n *node) error {
		p := n.process
		if p.thawed != nil {
			return fmt.Errorf("server %d is frozen", server)
		}
		p.thawed = make(chan struct{})
		thaw = sync.OnceFunc(func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			close(p.thawed)
			p.thawed = nil
		})
		return nil
	})
	return thaw, err
}

func (c *Cluster) eachProcess(visit func(*process)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, n := range append([]*node{c.master}, c.servers...) {
		if n.process != nil {
			visit(n.process)
		}
	}
}

// CloseConnections closes every client's sockets.
func (c *Cluster) CloseConnections() { c.eachProcess((*process).closeSockets) }

// ExpireScanners ends every scanner's lease.
func (c *Cluster) ExpireScanners() {
	c.eachProcess(func(p *process) {
		for _, s := range p.scanners {
			p.closeScanner(s)
		}
	})
}

// OpenScanners returns the number of scanners that the servers hold.
func (c *Cluster) OpenScanners() (n int) {
	c.eachProcess(func(p *process) { n += len(p.scanners) })
	return n
}

// AdvanceClock moves the clock that stamps and expires cells.
func (c *Cluster) AdvanceClock(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.skew += d
}
