package server

import (
	"encoding/binary"

	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/store"
)

// cellOverhead is what a cell takes in a cell block beside its names and value.
const cellOverhead = 24

func sizeOf(c *store.Cell) int {
	return cellOverhead + len(c.Row) + len(c.Family) + len(c.Qualifier) + len(c.Value)
}

func appendCell(b []byte, c *store.Cell) []byte {
	b = appendInt(appendInt(appendInt(b, sizeOf(c)-4), sizeOf(c)-12-len(c.Value)), len(c.Value))
	b = append(binary.BigEndian.AppendUint16(b, uint16(len(c.Row))), c.Row...)
	b = append(append(append(b, byte(len(c.Family))), c.Family...), c.Qualifier...)
	return append(append(binary.BigEndian.AppendUint64(b, uint64(c.Timestamp)), byte(c.Type)), c.Value...)
}

// A cutter takes pieces off the front of some bytes, and notes running out.
type cutter struct {
	rest  string
	short bool
}

func (c *cutter) take(n int) (piece string) {
	if n < 0 || n > len(c.rest) {
		c.short = true
		return ""
	}
	piece, c.rest = c.rest[:n], c.rest[n:]
	return piece
}

func (c *cutter) number(width int) (n int64) {
	for _, b := range []byte(c.take(width)) {
		n = n<<8 | int64(b)
	}
	return n
}

// cutCell splits a cell block after its first cell.
func cutCell(block []byte) (c store.Cell, rest []byte, ok bool) {
	if len(block) < 4 || int64(binary.BigEndian.Uint32(block)) > int64(len(block)-4) {
		return c, nil, false
	}
	end := 4 + int(binary.BigEndian.Uint32(block))
	cell := cutter{rest: string(block[4:end])}
	keySize, valueSize := cell.number(4), cell.number(4)
	key := cutter{rest: cell.take(int(keySize))}
	c.Value = cell.take(int(valueSize))
	c.Row = key.take(int(key.number(2)))
	c.Family = key.take(int(key.number(1)))
	c.Qualifier = key.take(len(key.rest) - 9)
	c.Timestamp, c.Type = key.number(8), store.Type(key.number(1))
	return c, block[end:], !cell.short && !key.short && cell.rest == ""
}

// result puts cells in the reply's cell block, if the client takes one.
func (c *call) result(cells []store.Cell) *pb.Result {
	if !c.blocks {
		return inlineResult(cells)
	}
	for i := range cells {
		c.out = appendCell(c.out, &cells[i])
	}
	return &pb.Result{AssociatedCellCount: new(int32(len(cells)))}
}

func inlineResult(cells []store.Cell) *pb.Result {
	var result pb.Result
	for _, c := range cells {
		result.Cell = append(result.Cell, &pb.Cell{
			Row: []byte(c.Row), Family: []byte(c.Family), Qualifier: []byte(c.Qualifier),
			Timestamp: new(uint64(c.Timestamp)), CellType: pb.CellType_PUT.Enum(), Value: []byte(c.Value),
		})
	}
	return &result
}
