package rpc

import (
	"github.com/remora-hbase/remora/internal/bulk"
	"github.com/remora-hbase/remora/internal/wire"
)

// A server has one lane of each kind.
const (
	readLane = iota
	writeLane
	// The lone lane is for writes that are not safe to repeat, that are large, or that
	// need a request of their own.
	loneLane
	bulkLane
	lanes
)

// loneSlots is how many unmerged writes a server is given at once, beside those that
// cover the network. It is about its number of handlers.
const loneSlots = 32

// largeWrite is the size from which a write costs a server more in a Multi than alone.
const largeWrite = 64 << 10

// A kind is how a lane fills its requests.
type kind struct {
	// A Multi holds at most this many actions and bytes. One handler runs it in sequence.
	maxActions, maxBytes int
	// merges says that different callers may share a request, and whole that each
	// caller's batch goes in as few as it can.
	merges, whole bool
}

var kinds = [lanes]kind{
	// Reads may each wait for a disk.
	readLane:  {maxActions: 256, maxBytes: 1 << 20, merges: true},
	writeLane: {maxActions: 1024, maxBytes: 1 << 20, merges: true},
	// Each increment in a Multi waits for its own sync of the log.
	loneLane: {maxActions: 32, maxBytes: 1 << 20},
	// An action's size counts more than its cells.
	bulkLane: {maxActions: bulk.Rows, maxBytes: 3 * bulk.Bytes, whole: true},
}

func (g *Group) laneFor(a *wire.Action) int {
	switch {
	case a.Class == wire.Read:
		return readLane
	case a.Class == wire.Write && g.Requests != nil:
		return bulkLane
	case a.Class == wire.Write && a.Shape == wire.Plain && (g.batch || a.Size() < largeWrite):
		return writeLane
	}
	return loneLane
}
