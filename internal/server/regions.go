package server

import (
	"crypto/md5"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/store"
	"github.com/remora-hbase/remora/internal/wire"
	"github.com/remora-hbase/remora/jbytes"
)

// A region is a range of its table's cells, so moving, splitting or merging one
// copies nothing.
type region struct {
	table         *table
	id            int64
	start, end    string
	name, encoded string
	// server is nil while the region is closed. opening rises each time it opens.
	server  *node
	opening int64
	// reads and writes count rows since it opened.
	reads, writes uint64
}

func (r *region) contains(key string) bool { return r.start <= key && (r.end == "" || key < r.end) }

func (r *region) info() *pb.RegionInfo {
	return &pb.RegionInfo{
		RegionId: new(uint64(r.id)), TableName: wire.TableName(r.table.name), StartKey: []byte(r.start), EndKey: []byte(r.end),
		Offline: new(false), Split: new(false), ReplicaId: new(int32(0)),
	}
}

// indexOf returns the place of the region that holds a key.
func (t *table) indexOf(key string) int {
	return sort.Search(len(t.regions), func(i int) bool { return t.regions[i].start > key }) - 1
}

// replace puts new regions, which start at the given keys, in place of those from
// i up to j.
func (c *Cluster) replace(t *table, i, j int, starts []string, end string) {
	for _, old := range t.regions[i:j] {
		old.server = nil
		delete(c.regions, old.name)
		delete(c.regions, old.encoded)
		c.meta.cells.Purge(old.name)
	}
	id, fresh := c.newID(), make([]*region, len(starts))
	for k, start := range starts {
		r := &region{table: t, id: id, start: start, end: end}
		if k+1 < len(starts) {
			r.end = starts[k+1]
		}
		r.name = fmt.Sprintf("%s,%s,%d", t.name, start, id)
		r.encoded = fmt.Sprintf("%x", md5.Sum([]byte(r.name)))
		r.name += "." + r.encoded + "."
		c.register(r, c.pickServer(nil))
		fresh[k] = r
	}
	t.regions = slices.Replace(t.regions, i, j, fresh...)
}

// pickServer returns a running server other than one, in turn, or nil.
func (c *Cluster) pickServer(except *node) *node {
	for range c.servers {
		c.turn++
		if n := c.servers[c.turn%len(c.servers)]; n != except && n.process != nil {
			return n
		}
	}
	return nil
}

// register opens a region on a server, or closes it for nil, and tells meta.
func (c *Cluster) register(r *region, n *node) {
	r.server, r.opening, r.reads, r.writes = n, r.opening+1, 0, 0
	c.regions[r.name], c.regions[r.encoded] = r, r
	if r.table == c.meta {
		return
	}
	columns := map[string]string{"regioninfo": stored(r.info()), "state": "CLOSED"}
	if n != nil {
		columns["state"], columns["server"] = "OPEN", fmt.Sprintf("%s:%d", n.host, n.port)
		columns["serverstartcode"], columns["seqnumDuringOpen"] = string(jbytes.Int64(n.startCode)), string(jbytes.Int64(r.opening))
	}
	c.record(r.name, "info", columns)
}

// record replaces a row of meta.
func (c *Cluster) record(row, family string, columns map[string]string) {
	c.meta.cells.Purge(row)
	now := c.now()
	for qualifier, value := range columns {
		c.meta.cells.Add([]store.Cell{{Row: row, Family: family, Qualifier: qualifier, Timestamp: now, Type: store.Put, Value: value}}, now)
	}
}

// regionsOn returns the regions of enabled tables that a server holds, or for nil
// those that none does.
func (c *Cluster) regionsOn(n *node) (regions []*region) {
	tables := slices.SortedFunc(maps.Values(c.tables), func(a, b *table) int { return strings.Compare(a.name, b.name) })
	for _, t := range append(tables, c.meta) {
		for _, r := range t.regions {
			if r.server == n && t.enabled {
				regions = append(regions, r)
			}
		}
	}
	return regions
}

// served returns a region that this server holds.
func (c *call) served(name *pb.RegionSpecifier) (*region, error) {
	if r := c.regions[string(name.GetValue())]; r != nil && r.server == c.node {
		return r, nil
	}
	return nil, throw("NotServingRegionException", "%q is not online on %s", name.GetValue(), c.node.addr())
}

// open returns a region that some server holds.
func (c *Cluster) open(name string) (*region, error) {
	switch r := c.regions[name]; {
	case r == nil:
		return nil, throw("UnknownRegionException", "%q", name)
	case r.server == nil:
		return nil, throw("client.DoNotRetryRegionException", "%s is not open", r.encoded)
	default:
		return r, nil
	}
}

// move moves a region to a server or, for nil, to any other.
func (c *Cluster) move(r *region, to *node) {
	if to == nil {
		to = c.pickServer(r.server)
	}
	if to != nil && to != r.server {
		c.register(r, to)
	}
}

// split splits a region at a key or, for an empty one, at its middle row.
func (c *Cluster) split(r *region, key string) error {
	if key == "" {
		var keys []string
		rows := r.table.cells.Scan(store.Query{Start: r.start, Stop: r.end, IncludeStart: true, Versions: 1})
		for more := true; more; keys = append(keys, rows.Row()) {
			_, more = rows.Next()
		}
		if key = keys[len(keys)/2]; len(keys) < 2 {
			return refuse("Region not splittable: it has too few rows")
		}
	}
	if r.table == c.meta || key == r.start || !r.contains(key) {
		return refuse("Region %s cannot be split at %q", r.encoded, key)
	}
	i := r.table.indexOf(key)
	c.replace(r.table, i, i+1, []string{r.start, key}, r.end)
	return nil
}

func (c *Cluster) merge(regions []*region) error {
	slices.SortFunc(regions, func(a, b *region) int { return strings.Compare(a.start, b.start) })
	if len(regions) >= 2 {
		t := regions[0].table
		i := t.indexOf(regions[0].start)
		if j := min(i+len(regions), len(t.regions)); slices.Equal(t.regions[i:j], regions) {
			c.replace(t, i, j, []string{regions[0].start}, t.regions[j-1].end)
			return nil
		}
	}
	return throw("exceptions.MergeRegionException", "Unable to merge: it takes two or more adjacent regions of one table")
}
