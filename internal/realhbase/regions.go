//go:build unix

package realhbase

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// A Region is a range of a table and the server that holds it.
type Region struct {
	EncodedName string
	Start, End  string
	// Server is nil while the region is unassigned.
	Server *Daemon
}

// Regions returns a table's regions in key order.
func (c *Cluster) Regions(table string) ([]Region, error) {
	words, err := c.Java("regions", table)
	var regions []Region
	for w := range slices.Chunk(words, 4) {
		r := Region{EncodedName: w[0], Start: w[1], End: w[2]}
		for _, d := range c.RegionServers {
			if d.Addr() == w[3] {
				r.Server = d
			}
		}
		regions = append(regions, r)
	}
	return regions, err
}

// RegionOf returns the region that holds a key.
func (c *Cluster) RegionOf(table, key string) (Region, error) {
	regions, err := c.Regions(table)
	if err != nil {
		return Region{}, err
	}
	for _, r := range regions {
		if r.Start <= key && (r.End == "" || key < r.End) {
			return r, nil
		}
	}
	return Region{}, fmt.Errorf("no region of %s holds %q", table, key)
}

// Move moves a region to the other server, and returns once it is open there.
func (c *Cluster) Move(r Region) error { return c.do("move", r.EncodedName, c.after(r.Server).Addr()) }

// Split splits the region that holds a key, at that key.
func (c *Cluster) Split(table, key string) error { return c.do("split", table, key) }

// Merge merges two adjacent regions.
func (c *Cluster) Merge(a, b Region) error { return c.do("merge", a.EncodedName, b.EncodedName) }

// Flush writes a table's memory stores to files.
func (c *Cluster) Flush(table string) error { return c.do("flush", table) }

func (c *Cluster) do(command string, args ...string) error {
	_, err := c.Java(command, args...)
	return err
}

// InstallGate adds java/Gate.java to a table, so that its regions can be blocked.
func (c *Cluster) InstallGate(table string) error { return c.do("gate", table) }

// Block makes reads and writes of a gated region wait inside the server, each
// holding its handler, until the returned function is called.
func (c *Cluster) Block(r Region) (unblock func(), err error) {
	file := filepath.Join(c.gateDir(), r.EncodedName)
	return func() { os.Remove(file) }, os.WriteFile(file, nil, 0o600)
}

func (c *Cluster) gateDir() string { return filepath.Join(c.Dir, "gates") }

// MetaServer returns the region server that holds hbase:meta, and the other.
func (c *Cluster) MetaServer() (holder, other *Daemon, _ error) {
	r, err := c.RegionOf("hbase:meta", "r")
	return r.Server, c.after(r.Server), err
}

func (c *Cluster) after(d *Daemon) *Daemon {
	return c.RegionServers[(slices.Index(c.RegionServers, d)+1)%len(c.RegionServers)]
}
