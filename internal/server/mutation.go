package server

import (
	"cmp"
	"math"
	"slices"

	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/store"
	"github.com/remora-hbase/remora/jbytes"
)

// serverTime is the timestamp that asks for the server's clock.
const serverTime = math.MaxInt64

// A mutation is a MutationProto with its cells, wherever they travelled.
type mutation struct {
	*pb.MutationProto
	row   string
	cells []store.Cell
}

var deleteTypes = map[pb.MutationProto_DeleteType]store.Type{
	pb.MutationProto_DELETE_ONE_VERSION: store.DeleteVersion, pb.MutationProto_DELETE_MULTIPLE_VERSIONS: store.DeleteColumn,
	pb.MutationProto_DELETE_FAMILY: store.DeleteFamily, pb.MutationProto_DELETE_FAMILY_VERSION: store.DeleteFamilyVersion,
}

func stampOr(stamp *uint64, otherwise int64) int64 {
	if stamp == nil {
		return otherwise
	}
	return int64(*stamp)
}

// takeMutation takes a mutation's cells from the request. Its failure is the
// whole call's, since the cells that follow cannot be found.
func (c *call) takeMutation(m *pb.MutationProto) (*mutation, error) {
	taken := &mutation{MutationProto: cmp.Or(m, &pb.MutationProto{}), row: string(m.GetRow())}
	for range m.GetAssociatedCellCount() {
		cell, rest, ok := cutCell(c.in)
		if !ok {
			return nil, refuse("the cell block is cut short, or a cell's lengths disagree")
		}
		taken.cells, c.in = append(taken.cells, cell), rest
	}
	for _, family := range m.GetColumnValue() {
		for _, q := range family.GetQualifierValue() {
			cell := store.Cell{Row: taken.row, Family: family.GetFamily(), Qualifier: q.GetQualifier(), Type: store.Put, Value: q.GetValue()}
			if cell.Timestamp = stampOr(q.Timestamp, stampOr(m.Timestamp, serverTime)); taken.deletes() {
				cell.Timestamp, cell.Type = stampOr(q.Timestamp, serverTime), deleteTypes[q.GetDeleteType()]
			}
			taken.cells = append(taken.cells, cell)
		}
	}
	return taken, nil
}

func (m *mutation) deletes() bool { return m.GetMutateType() == pb.MutationProto_DELETE }

func (m *mutation) accumulates() bool {
	return m.GetMutateType() == pb.MutationProto_INCREMENT || m.GetMutateType() == pb.MutationProto_APPEND
}

func (m *mutation) attribute(name string) []byte {
	if i := slices.IndexFunc(m.GetAttribute(), func(a *pb.NameBytesPair) bool { return a.GetName() == name }); i >= 0 {
		return m.GetAttribute()[i].GetValue()
	}
	return nil
}

// checkShape finds the faults for which HBase fails a region's whole run of puts
// and deletes.
func (t *table) checkShape(m *mutation) error {
	if t.readOnly {
		return refuse("region is read only")
	}
	for i := range m.cells {
		switch cell := &m.cells[i]; {
		case cell.Row != m.row:
			return throw("client.WrongRowIOException", "The row in a cell doesn't match the original one %q", m.row)
		case m.deletes() != (cell.Type != store.Put) || cell.Type != store.Put && !slices.Contains(tombstones, cell.Type):
			return refuse("a %v cannot hold a cell of type %d", m.GetMutateType(), cell.Type)
		case sizeOf(cell) > t.maxCell:
			return refuse("Cell with size %d exceeds limit of %d bytes", sizeOf(cell), t.maxCell)
		}
	}
	return checkAttributes(m.GetAttribute())
}

var tombstones = []store.Type{store.DeleteVersion, store.DeleteFamilyVersion, store.DeleteColumn, store.DeleteFamily}

// prepare returns the cells that a mutation would add, stamped.
func (c *call) prepare(r *region, m *mutation, now int64) ([]store.Cell, error) {
	err := cmp.Or(r.table.checkShape(m), r.checkRow(m.row))
	cells := slices.Clone(m.cells)
	for _, cell := range cells {
		err = cmp.Or(err, r.table.checkFamily(cell.Family))
	}
	if m.deletes() && len(cells) == 0 {
		for _, family := range r.table.cells.Families() {
			cells = append(cells, store.Cell{Row: m.row, Family: family, Timestamp: stampOr(m.Timestamp, serverTime), Type: store.DeleteFamily})
		}
	}
	ttl, _ := jbytes.ToInt64(m.attribute("_ttl")) // zero if there is none
	newest := map[[2]string]int{}
	for i := 0; i < len(cells) && err == nil; i++ {
		cell := &cells[i]
		var stored []store.Cell
		switch column := [2]string{cell.Family, cell.Qualifier}; {
		case m.accumulates():
			if stored, err = c.versions(r, cell, 1, m.GetTimeRange()); err == nil {
				err = r.table.accumulate(cell, stored, m.GetMutateType() == pb.MutationProto_INCREMENT, now)
			}
		case cell.Type == store.DeleteVersion && cell.Timestamp == serverTime:
			newest[column]++ // naming a column again takes the version before
			if stored, err = c.versions(r, cell, newest[column], nil); len(stored) == newest[column] {
				cell.Timestamp = stored[len(stored)-1].Timestamp
			}
		}
		if cell.TTL = cmp.Or(ttl, cell.TTL); cell.Timestamp == serverTime {
			cell.Timestamp = now
		}
	}
	return cells, err
}

func (c *call) versions(r *region, of *store.Cell, n int, times *pb.TimeRange) ([]store.Cell, error) {
	return c.read(r, &pb.Get{
		Row: []byte(of.Row), MaxVersions: new(uint32(n)), TimeRange: times,
		Column: []*pb.Column{{Family: []byte(of.Family), Qualifier: [][]byte{[]byte(of.Qualifier)}}},
	})
}

// accumulate turns an amount or a suffix into the column's next version.
func (t *table) accumulate(cell *store.Cell, stored []store.Cell, increment bool, now int64) error {
	var sum int64
	for _, term := range append(stored, *cell) {
		n, err := jbytes.ToInt64([]byte(term.Value))
		if sum += n; err != nil && increment {
			return refuse("Field is not a long, it's %d bytes wide", len(term.Value))
		}
	}
	if len(stored) == 0 {
		return nil
	}
	cell.Timestamp, cell.TTL = max(now, stored[0].Timestamp+1), stored[0].TTL
	if cell.Value = stored[0].Value + cell.Value; increment {
		cell.Value = string(jbytes.Int64(sum))
	}
	if sizeOf(cell) > t.maxCell {
		return refuse("Cell with size %d exceeds limit of %d bytes", sizeOf(cell), t.maxCell)
	}
	return nil
}
