package wire

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/jbytes"
)

// A Class says what sending an action twice would do.
type Class uint8

// The classes.
const (
	// A Read does no harm.
	Read Class = iota
	// A Write leaves at worst a second version of the same values.
	Write
	// A Nonced write is applied once by a server that remembers its nonce.
	Nonced
	// A Once write must never be sent again after it may have been applied.
	Once
)

// ClassOf returns the class of a mutation that has been checked.
func ClassOf(m *hbase.Mutation) Class {
	switch {
	case m.Kind.Accumulates():
		return Nonced
	case m.Kind == hbase.KindDelete && slices.ContainsFunc(m.Edits, func(e hbase.Edit) bool { return e.OneVersion && !m.TimestampOf(e).Set }):
		return Once // each attempt would remove one more version
	}
	return Write
}

// An Action is one encoded get, mutation or atomic group of mutations. Encoding
// into an Action reuses its buffers.
type Action struct {
	Class    Class
	Priority int
	// Message is a Get, a MutationProto, or the fields of a RegionAction after its
	// region. Cells is its part of the cell block.
	Message, Cells []byte
	// NonceGroup is set if the action has a nonce.
	NonceGroup uint64
	Shape      Shape
	condition  []byte
}

// A Shape is the form of the request and reply for an action that travels alone.
type Shape uint8

const (
	// Plain is a Get or a Mutate. It is the only shape that can join a Multi.
	Plain Shape = iota
	conditionalMutate
	atomicMulti
	conditionalMulti
)

// A Nonce tells a server that two requests are the same increment or append.
type Nonce struct{ Group, Number uint64 }

// Size is about what the action adds to a request.
func (a *Action) Size() int { return len(a.Message) + len(a.Cells) }

// Get encodes a read of one row, or only of whether it has any such cell.
func (a *Action) Get(g *hbase.Get, existenceOnly bool) error {
	if err := CheckKey(g.Key); err != nil {
		return err
	}
	b, err := getFields.append(appendBytes(a.Message[:0], 1, g.Key), g, false)
	if err != nil {
		return err
	}
	if existenceOnly {
		b = appendBool(b, 10, true)
	}
	*a = Action{Class: Read, Priority: g.Priority, Message: b, Cells: a.Cells[:0]}
	return nil
}

var mutationTypes = [...]pb.MutationProto_MutationType{
	hbase.KindPut: pb.MutationProto_PUT, hbase.KindDelete: pb.MutationProto_DELETE,
	hbase.KindIncrement: pb.MutationProto_INCREMENT, hbase.KindAppend: pb.MutationProto_APPEND,
}

// Mutation encodes a mutation. Only an increment or an append uses the nonce.
func (a *Action) Mutation(m *hbase.Mutation, maxCell int, nonce Nonce) error {
	size, err := CheckMutation(m, maxCell)
	if err != nil {
		return err
	}
	*a = Action{Class: ClassOf(m), Priority: m.Priority, Message: a.Message[:0], Cells: a.Cells[:0]}
	b := appendVarint(appendBytes(a.Message, 1, m.Key), 2, uint64(mutationTypes[m.Kind]))
	if m.Kind.Accumulates() {
		a.NonceGroup, b = nonce.Group, appendVarint(appendAmounts(Grow(b, size), m.Edits), 9, nonce.Number)
	} else {
		a.Cells, b = appendCells(Grow(a.Cells, size), m), appendVarint(b, 8, uint64(len(m.Edits)))
	}
	if m.Timestamp.Set {
		b = appendVarint(b, 4, uint64(m.Timestamp.Millis))
	}
	if m.Durability != hbase.DefaultDurability {
		b = appendVarint(b, 6, uint64(m.Durability))
	}
	if m.TTL != 0 {
		b = appendAttribute(b, 5, "_ttl", jbytes.Int64(m.TTL.Milliseconds()))
	}
	if b, err = appendTimeRange(b, 7, m.TimeRange); err == nil {
		a.Message, err = appendAttributes(b, 5, m.Attributes)
	}
	return err
}

func appendCells(block []byte, m *hbase.Mutation) []byte {
	for i := range m.Edits {
		e := &m.Edits[i]
		c, stamp, typ := cutColumn(e.Column), m.TimestampOf(*e), CellPut
		if m.Kind == hbase.KindDelete {
			typ = deleteType(c.single, e.OneVersion)
		}
		if !stamp.Set {
			stamp.Millis = ServerTime
		}
		block = AppendCell(block, m.Key, c.family, c.qualifier, stamp.Millis, typ, e.Value)
	}
	return block
}

// appendAmounts puts the edits of an increment or an append in its message. For a column
// that is new, a server answers with the cell that it was sent. In a cell block, that lies
// in a buffer which another request may have taken by then.
func appendAmounts(b []byte, edits []hbase.Edit) []byte {
	for i := range edits {
		c, value := cutColumn(edits[i].Column), edits[i].Value
		size := sizeField(len(c.qualifier)) + sizeField(len(value)) + 1 + protowire.SizeVarint(ServerTime)
		b = appendBytes(appendLength(b, 3, sizeField(len(c.family))+sizeField(size)), 1, c.family)
		b = appendVarint(appendBytes(appendBytes(appendLength(b, 2, size), 1, c.qualifier), 2, value), 3, ServerTime)
	}
	return b
}

func deleteType(oneColumn, oneVersion bool) CellType {
	switch {
	case oneColumn && oneVersion:
		return CellDeleteVersion
	case oneColumn:
		return CellDeleteColumn
	case oneVersion:
		return CellDeleteFamilyVersion
	}
	return CellDeleteFamily
}

// RegionSpecifier encodes a region's full name for use in requests.
func RegionSpecifier(name string) []byte {
	return appendBytes(appendVarint(nil, 1, uint64(pb.RegionSpecifier_REGION_NAME)), 2, name)
}

// Single makes r the request that carries one action, reusing r's buffers.
func (r *Request) Single(region []byte, a *Action) {
	r.Priority, r.Cells = a.Priority, append(r.Cells[:0], a.Cells)
	if a.Shape >= atomicMulti {
		r.atomic(region, a)
		return
	}
	r.Method, r.Param = "Get", appendBytes(appendBytes(r.Param[:0], 1, region), 2, a.Message)
	if a.Class != Read {
		r.Method = "Mutate"
	}
	if a.condition != nil {
		r.Param = appendBytes(r.Param, 3, a.condition)
	}
	if a.NonceGroup != 0 {
		r.Param = appendVarint(r.Param, 4, a.NonceGroup)
	}
}
