package thriftwire

import (
	"fmt"
	"maps"
	"math"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/wire"
	"github.com/remora-hbase/remora/jbytes"
)

// Period returns the timestamps from first up to before, where a zero is not unbounded.
func Period(first, before int64) (hbase.TimeRange, error) {
	switch {
	case first < 0 || before < first:
		return hbase.TimeRange{}, wire.Invalid(fmt.Sprintf("the time range from %d to %d is negative or backwards", first, before))
	case before == math.MaxInt64:
		return hbase.TimeRange{From: first}, nil
	case before == 0:
		return hbase.TimeRange{From: 1, To: 1}, nil
	}
	return hbase.TimeRange{From: first, To: before}, nil
}

// Stamp returns a write's timestamp. The greatest stands for the server's clock.
func Stamp(millis *int64) hbase.Timestamp {
	if millis == nil || *millis == math.MaxInt64 {
		return hbase.Timestamp{}
	}
	return hbase.At(*millis)
}

// Millis undoes Stamp.
func Millis(t hbase.Timestamp) *int64 {
	if !t.Set {
		return nil
	}
	return &t.Millis
}

// Versions checks the number of versions that a read asks for.
func Versions(n int32) (int, error) {
	if n < 1 {
		return 0, wire.Invalid(fmt.Sprintf("the number of versions is %d", n))
	}
	return int(n), nil
}

// Filter parses a filter, unless there is none.
func Filter(text *string) (filter.Filter, error) {
	if text == nil {
		return nil, nil
	}
	f, err := filter.Parse(*text)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", hbase.ErrInvalid, err)
	}
	return f, nil
}

// A Scan is a scan as a Thrift client asks for it.
type Scan struct {
	hbase.Scan
	// CellsPerRow, if it is above zero, cuts a wider row into several results.
	CellsPerRow int
	// Sorted asks for Thrift 1's list of cells in place of its map.
	Sorted bool
}

// Range sets the keys of a scan. Equal bounds mean that one row.
func (s *Scan) Range(start, stop string, reverse bool) {
	s.Start, s.Stop, s.Reverse, s.IncludeStop = start, stop, reverse, start == stop
}

// SplitServer returns the parts of a region's Server.
func SplitServer(addr string) (host string, port int32) {
	host, text, _ := net.SplitHostPort(addr) // a region that is not open has none
	n, _ := strconv.ParseInt(text, 10, 32)
	return host, int32(n)
}

// JoinServer undoes SplitServer.
func JoinServer(host string, port int32) string {
	if host == "" {
		return ""
	}
	return net.JoinHostPort(host, strconv.Itoa(int(port)))
}

// FamiliesLast orders a read's columns for a Thrift server, which lets a later one replace
// an earlier, so that "f" followed by "f:q" would read only f:q.
func FamiliesLast(columns []string) []string {
	return slices.SortedStableFunc(slices.Values(columns), func(a, b string) int {
		return min(strings.Count(b, ":"), 1) - min(strings.Count(a, ":"), 1)
	})
}

// Attributes returns a mutation's attributes with its TTL among them.
func Attributes(m *hbase.Mutation) hbase.Attributes {
	if m.TTL == 0 {
		return m.Attributes
	}
	all := hbase.Attributes{}
	maps.Copy(all, m.Attributes)
	all["_ttl"] = jbytes.Int64(m.TTL.Milliseconds())
	return all
}

// Size returns about how much memory a row takes.
func Size(row hbase.Row) int {
	size := len(row.Key) + 48
	for i := range row.Cells {
		size += len(row.Cells[i].Family) + len(row.Cells[i].Qualifier) + len(row.Cells[i].Value) + 64
	}
	return size
}
