package locate

import (
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/wire"
	"github.com/remora-hbase/remora/jbytes"
)

const (
	columnInfo       = "info:regioninfo"
	columnServer     = "info:server"
	columnStartCode  = "info:serverstartcode"
	columnSequence   = "info:seqnumDuringOpen"
	columnState      = "info:state"
	columnTableState = "table:state"
)

// A meta row's key is "table,start,id". Meta cuts it at the first and last
// commas and compares the parts, so a probe needs both commas.
const (
	lowestID  = "00000000000000"
	highestID = "99999999999999"
)

// CompareMeta is the order of meta's rows.
func CompareMeta(a, b string) int {
	parts := func(key string) []string {
		table, rest, found := strings.Cut(key, ",")
		if !found {
			return []string{table}
		}
		last := strings.LastIndexByte(rest, ',')
		if last < 0 {
			return []string{table, rest}
		}
		return []string{table, rest[:last], rest[last+1:]}
	}
	return slices.Compare(parts(a), parts(b))
}

// KeyOrder returns the order of a table's rows.
func KeyOrder(table string) func(a, b string) int {
	if table == MetaTable {
		return CompareMeta
	}
	return strings.Compare
}

// metaKey returns a key that sorts among a table's regions as start does.
func metaKey(table, start, id string) string {
	// A region's own name has to fit in a row key, with a longer suffix than a
	// probe's, so cutting here never changes how start compares with a region's.
	room := max(wire.MaxKeySize-len(table)-len(id)-2, 0)
	return table + "," + start[:min(len(start), room)] + "," + id
}

// tableStart and tableEnd sort before and after all of a table's regions, and
// leave out those of any other.
func tableStart(table string) string { return table + ",," }
func tableEnd(table string) string   { return table + " ,," }

// An entry is what meta says of one region.
type entry struct {
	name, start, end string
	// addr is empty if the region is unassigned.
	addr                    string
	startCode, sequence, id int64
	// idle means that the region is not open, as those of a disabled table are not.
	idle bool
	// stateless means that meta does not say, as in HBase 1.
	stateless bool
}

// parseEntry returns false for a row that is not a region that can serve, such
// as the parent of a split.
func parseEntry(row hbase.Row) (entry, bool, error) {
	value, _ := row.Value(columnInfo)
	if len(value) == 0 {
		return entry{}, false, nil
	}
	var info pb.RegionInfo
	if err := wire.UnmarshalStored(value, &info); err != nil {
		return entry{}, false, fmt.Errorf("region %q: %w", row.Key, err)
	}
	e := entry{name: strings.Clone(row.Key), start: string(info.GetStartKey()), end: string(info.GetEndKey())}
	if e.end != "" && e.end <= e.start {
		return entry{}, false, wire.Malformed(fmt.Sprintf("region %q ends before it starts", row.Key))
	}
	state, hasState := row.Value(columnState)
	if info.GetSplit() || string(state) == "SPLIT" {
		return entry{}, false, nil
	}
	server, _ := row.Value(columnServer)
	if colon := strings.LastIndexByte(string(server), ':'); colon > 0 && !info.GetOffline() {
		e.addr = net.JoinHostPort(strings.Trim(string(server[:colon]), "[]"), string(server[colon+1:]))
	}
	startCode, _ := row.Value(columnStartCode)
	e.startCode, _ = jbytes.ToInt64(startCode) // zero matches no server
	sequence, _ := row.Value(columnSequence)
	e.sequence, _ = jbytes.ToInt64(sequence)
	e.id = int64(info.GetRegionId())
	e.idle, e.stateless = e.addr == "" || hasState && string(state) != "OPEN", !hasState
	return e, true, nil
}

// metaColumns is a whole family, which a server reads faster than five of its columns.
var metaColumns = []string{"info"}

// RegionScan returns the scan of meta whose rows are a table's regions.
func RegionScan(table string) hbase.Scan {
	return hbase.Scan{Start: tableStart(table), Stop: tableEnd(table), Columns: metaColumns, Priority: wire.SystemPriority}
}

// ParseRegion reads a row of a RegionScan. It returns false for a split's parent.
func ParseRegion(table string, row hbase.Row) (hbase.Region, bool, error) {
	e, ok, err := parseEntry(row)
	if e.idle {
		e.addr = ""
	}
	return hbase.Region{
		Table: table, Name: e.name, EncodedName: wire.EncodedName(e.name),
		ID: e.id, Start: e.start, End: e.end, Server: e.addr,
	}, ok, err
}
