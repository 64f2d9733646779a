package remoratest

import (
	"cmp"
	"strings"
	"time"

	"github.com/remora-hbase/remora/internal/server"
)

// MoveRegion moves the region that holds a key to another server.
func (c *Cluster) MoveRegion(table, key string) { c.must(c.server.Move(table, key)) }

// SplitRegion starts a new region at a key.
func (c *Cluster) SplitRegion(table, key string) { c.must(c.server.Split(table, key)) }

// MergeRegions merges the region that holds a key with the next.
func (c *Cluster) MergeRegions(table, key string) { c.must(c.server.Merge(table, key)) }

// ServerOf returns the number, from zero, of the server that holds a key. The
// table can be hbase:meta.
func (c *Cluster) ServerOf(table, key string) int {
	n, err := c.server.ServerOf(table, key)
	c.must(err)
	return n
}

// StopServer crashes a server. It loses its scanners and nonces but no data, and
// its regions open at once on any other that is running.
func (c *Cluster) StopServer(n int) { c.must(c.server.Stop(n)) }

// StartServer restarts a stopped server at the same address.
func (c *Cluster) StartServer(n int) { c.must(c.server.Restart(n)) }

// FreezeServer makes a server keep its sockets and its regions but answer nothing,
// as in a long garbage collection, until thaw is called.
func (c *Cluster) FreezeServer(n int) (thaw func()) {
	thaw, err := c.server.Freeze(n)
	c.must(err)
	return thaw
}

// CloseConnections closes every client's sockets.
func (c *Cluster) CloseConnections() { c.server.CloseConnections() }

// ExpireScanners ends every scanner's lease.
func (c *Cluster) ExpireScanners() { c.server.ExpireScanners() }

// Calls is a set of kinds of request.
type Calls uint8

// The kinds of request. Admin is any request to the master.
const (
	Gets   = Calls(server.Gets)
	Writes = Calls(server.Writes)
	Scans  = Calls(server.Scans)
	Admin  = Calls(server.Admin)
)

// A Fault says which requests go wrong, and how. One request can carry many calls.
type Fault struct {
	// Calls limits the fault to some kinds. Zero means all but Admin.
	Calls Calls
	// Table limits it to one table. Empty means all but hbase:meta.
	Table string
	// The first Skip of those requests pass. Then Times suffer, or all if it is zero.
	Skip, Times int

	// Delay holds a request before it is served.
	Delay time.Duration
	// Exception is a Java class that is thrown in place of serving it.
	Exception string
	// LoseReply serves it and never answers. CutConnection serves it and closes
	// the socket.
	LoseReply, CutConnection bool
}

// Some values for Fault.Exception. A client retries all but the last.
const (
	NotServingRegion = "org.apache.hadoop.hbase.NotServingRegionException"
	RegionTooBusy    = "org.apache.hadoop.hbase.RegionTooBusyException"
	CallQueueTooBig  = "org.apache.hadoop.hbase.CallQueueTooBigException"
	AccessDenied     = "org.apache.hadoop.hbase.security.AccessDeniedException"
)

// An Injection is a Fault in force.
type Injection struct{ injection *server.Injection }

// Inject puts a fault in force. A request suffers the first that applies to it.
func (c *Cluster) Inject(f Fault) Injection {
	return Injection{c.server.Inject(server.Fault{
		Calls: server.Calls(cmp.Or(f.Calls, Gets|Writes|Scans)), Table: strings.TrimPrefix(f.Table, "default:"), Skip: f.Skip, Times: f.Times,
		Delay: f.Delay, Exception: f.Exception, LoseReply: f.LoseReply, CutConnection: f.CutConnection,
	})}
}

// Matched returns how many requests have been of the fault's kinds and table,
// whether they suffered or not. So a Fault with no effect counts requests.
func (i Injection) Matched() int { return i.injection.Matched() }

// Remove ends the fault.
func (i Injection) Remove() { i.injection.Remove() }
