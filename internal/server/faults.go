package server

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/wire"
)

// Calls is a set of kinds of request.
type Calls uint8

// The kinds of request.
const (
	Gets Calls = 1 << iota
	Writes
	Scans
	Admin
)

// A Fault has the fields of remoratest.Fault, which describes them.
type Fault struct {
	Calls                    Calls
	Table                    string
	Skip, Times              int
	Delay                    time.Duration
	Exception                string
	LoseReply, CutConnection bool
}

// An Injection is a Fault in force.
type Injection struct {
	cluster *Cluster
	fault   Fault
	matched int
}

// Inject puts a fault in force. A request suffers the first that applies to it.
func (c *Cluster) Inject(f Fault) *Injection {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := &Injection{cluster: c, fault: f}
	c.faults = append(c.faults, i)
	return i
}

// Matched returns how many requests have been of the fault's kind and table.
func (i *Injection) Matched() int {
	i.cluster.mu.Lock()
	defer i.cluster.mu.Unlock()
	return i.matched
}

// Remove ends the fault.
func (i *Injection) Remove() {
	i.cluster.mu.Lock()
	defer i.cluster.mu.Unlock()
	i.cluster.faults = slices.DeleteFunc(i.cluster.faults, func(other *Injection) bool { return other == i })
}

// fault returns what is to go wrong with a request, which is usually nothing.
func (c *call) fault(service string, request proto.Message) (fault Fault) {
	if len(c.faults) == 0 {
		return fault
	}
	kind, tables := c.subject(service, request)
	found := false
	for _, i := range c.faults {
		f := i.fault
		onTable := slices.ContainsFunc(tables, func(t *table) bool { return t.name == f.Table || f.Table == "" && t != c.meta })
		if f.Calls&kind == 0 || !onTable && (kind != Admin || f.Table != "") {
			continue
		}
		if i.matched++; !found && i.matched > f.Skip && (f.Times == 0 || i.matched <= f.Skip+f.Times) {
			fault, found = f, true
		}
	}
	return fault
}

// subject returns a request's kind, and the tables whose regions it names.
func (c *call) subject(service string, request proto.Message) (kind Calls, tables []*table) {
	add := func(name *pb.RegionSpecifier) {
		if r := c.regions[string(name.GetValue())]; r != nil {
			tables = append(tables, r.table)
		}
	}
	switch m := request.(type) {
	case *pb.GetRequest:
		kind = Gets
		add(m.GetRegion())
	case *pb.MutateRequest:
		kind = Writes
		add(m.GetRegion())
	case *pb.ScanRequest:
		kind = Scans
		if add(m.GetRegion()); c.node.scanners[m.GetScannerId()] != nil {
			tables = append(tables, c.node.scanners[m.GetScannerId()].region.table)
		}
	case *pb.MultiRequest:
		for _, actions := range m.GetRegionAction() {
			add(actions.GetRegion())
			for _, action := range actions.GetAction() {
				if action.Get != nil {
					kind |= Gets
				} else {
					kind |= Writes
				}
			}
		}
	}
	if service == wire.MasterService {
		kind = Admin
	}
	return kind, tables
}
