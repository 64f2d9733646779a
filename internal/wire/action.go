package wire

import (
	"fmt"
	"math"
	"slices"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
)

// An Action is one encoded get or mutation, which can be sent alone or inside a
// Multi. Encoding into an Action reuses its buffers.
type Action struct {
	Write bool
	// Message is a Get or a MutationProto, and Cells its part of the cell block.
	Message, Cells []byte
}

// Size is about what the action adds to a request.
func (a *Action) Size() int { return len(a.Message) + len(a.Cells) }

// Get encodes a read of one row, or only of whether it has any such cell.
func (a *Action) Get(g *hbase.Get, existenceOnly bool) error {
	if err := CheckKey(g.Key); err != nil {
		return err
	}
	b, err := appendColumns(appendBytes(a.Message[:0], 1, g.Key), 2, g.Columns)
	if err != nil {
		return err
	}
	if b, err = appendVersions(b, 6, g.Versions); err != nil {
		return err
	}
	if existenceOnly {
		b = appendBool(b, 10, true)
	}
	a.Write, a.Message, a.Cells = false, b, a.Cells[:0]
	return nil
}

// appendColumns puts whole families last. The server lets a later entry replace
// an earlier one, so "f" followed by "f:q" would read only f:q.
func appendColumns(b []byte, field tag, names []string) ([]byte, error) {
	for _, single := range [...]bool{true, false} {
		for _, name := range names {
			c, err := parseColumn(name)
			switch {
			case err != nil:
				return nil, err
			case c.single != single:
			case single:
				b = appendLength(b, field, sizeField(len(c.family))+sizeField(len(c.qualifier)))
				b = appendBytes(appendBytes(b, 1, c.family), 2, c.qualifier)
			default:
				b = appendBytes(appendLength(b, field, sizeField(len(c.family))), 1, c.family)
			}
		}
	}
	return b, nil
}

func appendVersions(b []byte, field tag, versions int) ([]byte, error) {
	switch {
	case versions < 0:
		return nil, Invalid(fmt.Sprintf("Versions is %d", versions))
	case versions > 1:
		b = appendVarint(b, field, uint64(min(versions, math.MaxInt32)))
	}
	return b, nil
}

// Mutation encodes a put or a delete, to be stamped by the server.
func (a *Action) Mutation(m *hbase.Mutation, maxCell int) error {
	size, err := CheckMutation(m, maxCell)
	if err != nil {
		return err
	}
	cells := slices.Grow(a.Cells[:0], size)
	for _, e := range m.Edits {
		c, _ := parseColumn(e.Column) // checked above
		typ := CellPut
		switch {
		case m.Kind == hbase.KindPut:
		case c.single:
			typ = CellDeleteColumn
		default:
			typ = CellDeleteFamily
		}
		cells = AppendCell(cells, m.Key, c.family, c.qualifier, ServerTime, typ, e.Value)
	}
	kind := pb.MutationProto_PUT
	if m.Kind == hbase.KindDelete {
		kind = pb.MutationProto_DELETE
	}
	b := appendVarint(appendBytes(a.Message[:0], 1, m.Key), 2, uint64(kind))
	a.Write, a.Message, a.Cells = true, appendVarint(b, 8, uint64(len(m.Edits))), cells
	return nil
}

// RegionSpecifier encodes a region's full name for use in requests.
func RegionSpecifier(name string) []byte {
	return appendBytes(appendVarint(nil, 1, uint64(pb.RegionSpecifier_REGION_NAME)), 2, name)
}

// Single makes r the Get or Mutate that carries one action, reusing r's buffers.
func (r *Request) Single(region []byte, a *Action) {
	r.Method = "Get"
	if a.Write {
		r.Method = "Mutate"
	}
	r.Param = appendBytes(appendBytes(r.Param[:0], 1, region), 2, a.Message)
	r.Cells = append(r.Cells[:0], a.Cells)
}
