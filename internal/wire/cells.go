package wire

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/remora-hbase/remora/hbase"
)

// A CellType is the last byte of a cell's key.
type CellType byte

// The cell types.
const (
	CellPut                 CellType = 4
	CellDeleteVersion       CellType = 8
	CellDeleteFamilyVersion CellType = 10
	CellDeleteColumn        CellType = 12
	CellDeleteFamily        CellType = 14
)

// ServerTime is the timestamp that asks the server for its own clock.
const ServerTime = math.MaxInt64

// A cell in a cell block is laid out as follows, with big-endian integers:
//
//	size:4 keySize:4 valueSize:4 | rowSize:2 row familySize:1 family qualifier timestamp:8 type:1 | value
const (
	cellPrefix   = 4 + 4 + 4
	keyOverhead  = 2 + 1 + 8 + 1
	cellOverhead = cellPrefix + keyOverhead
)

// AppendCell appends one cell to a cell block.
func AppendCell(b []byte, row, family, qualifier string, timestamp int64, typ CellType, value []byte) []byte {
	key := keyOverhead + len(row) + len(family) + len(qualifier)
	b = binary.BigEndian.AppendUint32(b, uint32(8+key+len(value)))
	b = binary.BigEndian.AppendUint32(b, uint32(key))
	b = binary.BigEndian.AppendUint32(b, uint32(len(value)))
	b = append(binary.BigEndian.AppendUint16(b, uint16(len(row))), row...)
	b = append(append(append(b, byte(len(family))), family...), qualifier...)
	b = append(binary.BigEndian.AppendUint64(b, uint64(timestamp)), byte(typ))
	return append(b, value...)
}

// A RawRow is a run of cells of one row, checked and still in its cell block.
type RawRow struct {
	// Block holds the cells, and Count is their number.
	Block []byte
	Count int
}

var (
	errShortBlock = Malformed("the cell block is cut short")
	errBadCell    = Malformed("a cell's lengths disagree")
	errMixedRow   = Malformed("one result holds cells of two rows")
	errExtraCells = Malformed("the cell block holds cells that no result claims")
)

// cutRow checks the first count cells of a block, and splits it after them.
func cutRow(block []byte, count uint64) (row RawRow, rest []byte, err error) {
	var key []byte
	rest = block
	for i := range count {
		if len(rest) < cellOverhead {
			return RawRow{}, nil, errShortBlock
		}
		size := uint64(binary.BigEndian.Uint32(rest)) + 4
		keySize := uint64(binary.BigEndian.Uint32(rest[4:]))
		valueSize := uint64(binary.BigEndian.Uint32(rest[8:]))
		rowSize := uint64(binary.BigEndian.Uint16(rest[12:]))
		if size > uint64(len(rest)) {
			return RawRow{}, nil, errShortBlock
		}
		if cellPrefix+keySize+valueSize != size || rowSize == 0 || keyOverhead+rowSize > keySize ||
			keyOverhead+rowSize+uint64(rest[14+rowSize]) > keySize {
			return RawRow{}, nil, errBadCell
		}
		if i == 0 {
			key = rest[14 : 14+rowSize]
		} else if string(key) != string(rest[14:14+rowSize]) {
			return RawRow{}, nil, errMixedRow
		}
		rest = rest[size:]
	}
	return RawRow{Block: block[:len(block)-len(rest)], Count: int(count)}, rest, nil
}

// Key returns the row's key, inside the block. The row must have a cell.
func (r RawRow) Key() []byte {
	return r.Block[14 : 14+int(binary.BigEndian.Uint16(r.Block[12:]))]
}

// View returns the row without copying it out of its block. It reuses the memory of cells.
// The row must have a cell.
func (r RawRow) View(cells []hbase.Cell) hbase.Row {
	key, block := r.Key(), r.Block
	cells = slices.Grow(cells[:0], r.Count)[:r.Count]
	for i := range cells {
		var name []byte
		c, family := &cells[i], block[14+len(key)]
		name, c.Timestamp, c.Value, block = cutCell(block, len(key))
		c.Family, c.Qualifier = frozen(name[:family]), frozen(name[family:])
	}
	return hbase.Row{Key: frozen(key), Cells: cells}
}

// Row copies the row out of its block, in two allocations.
func (r RawRow) Row() hbase.Row {
	if r.Count == 0 {
		return hbase.Row{}
	}
	key, block := r.Key(), r.Block
	framing := r.Count * (cellOverhead + len(key))
	if framing < len(block)/16 {
		// A clone wastes little here, and its memory need not be cleared first.
		return RawRow{bytes.Clone(block), r.Count}.View(nil)
	}
	data := make([]byte, len(key)+len(block)-framing)
	row := hbase.Row{Key: frozen(data[:copy(data, key)]), Cells: make([]hbase.Cell, r.Count)}
	data = data[len(key):]
	for i := range row.Cells {
		var name, value []byte
		c, family := &row.Cells[i], block[14+len(key)]
		name, c.Timestamp, value, block = cutCell(block, len(key))
		n := copy(data, name)
		m := n + copy(data[n:], value)
		c.Family, c.Qualifier = frozen(data[:family]), frozen(data[family:n])
		c.Value, data = data[n:m:m], data[m:]
	}
	return row
}

// cutCell splits a checked block after its first cell. name is the family and then the
// qualifier. value is capped, so that an append cannot reach what follows it.
func cutCell(block []byte, rowSize int) (name []byte, timestamp int64, value, rest []byte) {
	keyEnd := cellPrefix + int(binary.BigEndian.Uint32(block[4:]))
	end := 4 + int(binary.BigEndian.Uint32(block))
	return block[15+rowSize : keyEnd-9], int64(binary.BigEndian.Uint64(block[keyEnd-9:])), block[keyEnd:end:end], block[end:]
}

// frozen returns b as a string without copying. No slice that covers b may
// reach a caller.
func frozen(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
