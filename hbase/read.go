package hbase

import (
	"time"

	"github.com/remora-hbase/remora/filter"
)

// A TimeRange is the timestamps from From up to, but not including, To. A zero To
// is unbounded, so the zero TimeRange is all time.
type TimeRange struct{ From, To int64 }

// Between returns the range from one time up to another. A zero time is unbounded.
func Between(from, to time.Time) (r TimeRange) {
	if !from.IsZero() {
		r.From = from.UnixMilli()
	}
	if !to.IsZero() {
		r.To = to.UnixMilli()
	}
	return r
}

// Attributes are named values that travel with a request, for coprocessors.
type Attributes map[string][]byte

// A Get reads one row.
type Get struct {
	Key string
	// Columns limits the read to these families and columns. Empty means all.
	Columns []string
	// Versions is the most versions to return of each column. Zero means one.
	Versions int
	// TimeRange limits the read to cells stamped within it. FamilyTimeRanges
	// replace it for the families that they name.
	TimeRange        TimeRange
	FamilyTimeRanges map[string]TimeRange
	// Filter runs on the server. Columns must select any column that it tests.
	Filter filter.Filter
	// CellOffset skips that many cells of each family, and CellLimit, unless it
	// is zero, is the most to return after them.
	CellOffset, CellLimit int

	// NoCache keeps what is read from displacing the server's block cache.
	NoCache    bool
	Attributes Attributes
	// Priority places the request in the server's queues. Zero is normal.
	Priority int
}

// A Scan reads a range of rows in key order. The zero Scan reads the whole
// table.
type Scan struct {
	// Start is the first key to read and Stop is the key to stop before. Empty
	// means unbounded. In a reverse scan Start is the higher of the two.
	Start, Stop string
	// ExcludeStart leaves the row Start out, and IncludeStop takes the row Stop in.
	ExcludeStart, IncludeStop bool
	// Prefix keeps only the keys that begin with it, within Start and Stop.
	Prefix string
	// Reverse reads from high keys to low.
	Reverse bool
	// Limit is the most rows to return in all. Zero means no limit.
	Limit int
	// KeysOnly returns rows without their cells.
	KeysOnly bool
	// Parallel, if above one, reads up to that many regions at once, to at most
	// MaxParallel. Rows then come in no order, so a Limit takes any of them.
	Parallel int
	// Progress, if set, is called after each reply, even one with no rows. In a
	// parallel scan it is called from several goroutines at once.
	Progress func(ScanProgress)

	// The rest are as in a Get. A row with no selected cell is left out.
	Columns               []string
	Versions              int
	TimeRange             TimeRange
	FamilyTimeRanges      map[string]TimeRange
	Filter                filter.Filter
	CellOffset, CellLimit int
	NoCache               bool
	Attributes            Attributes
	Priority              int
}

// A ScanProgress describes one reply to a scan.
type ScanProgress struct {
	// Region and Server say where it came from.
	Region, Server string
	// Rows is how many whole rows it brought.
	Rows int
	// Key is the last row that the server has examined, if it has said.
	Key string
}

// MaxParallel is the most regions that one scan reads at once. It holds two pages
// for each.
const MaxParallel = 256
