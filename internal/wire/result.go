package wire

import (
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
)

// An Outcome is the answer to one Action.
type Outcome struct {
	Row    hbase.Row
	Exists bool
	Err    error
	// Ran is set if Err arose while the server was working through a run of
	// actions. Such an error is reported for all of them, even those it applied.
	Ran bool
}

// DecodeSingle decodes the reply to a Get or a Mutate.
func DecodeSingle(r *Reply) (o Outcome, err error) {
	cells := r.Cells
	f := fields{rest: r.Body}
	for f.next() {
		if f.tag == 1<<3|delimited {
			if cells, err = o.decodeResult(f.bytes, cells); err != nil {
				return Outcome{}, err
			}
		}
	}
	if f.err == nil && len(cells) > 0 {
		return Outcome{}, errExtraCells
	}
	return o, f.err
}

// decodeResult decodes a Result, and returns the cells that it did not take.
func (o *Outcome) decodeResult(result, cells []byte) (rest []byte, err error) {
	var (
		count  uint64
		inline []byte
		cell   int
	)
	f := fields{rest: result}
	for f.next() {
		switch f.tag {
		case 1<<3 | delimited:
			if inline, err = appendInlineCell(inline, f.bytes); err != nil {
				return nil, err
			}
			cell++
		case 2<<3 | varint:
			count = f.value
		case 3<<3 | varint:
			o.Exists = f.value != 0
		}
	}
	var row RawRow
	switch {
	case f.err != nil:
		return nil, f.err
	case cell > 0:
		row, _, err = cutRow(inline, uint64(cell))
	default:
		row, cells, err = cutRow(cells, count)
	}
	o.Row = row.Row()
	return cells, err
}

// appendInlineCell converts a Cell message to the form of a cell block.
func appendInlineCell(block, message []byte) ([]byte, error) {
	var c pb.Cell
	if err := Unmarshal(message, &c); err != nil {
		return nil, err
	}
	if len(c.GetRow()) > MaxKeySize || len(c.GetFamily()) > maxFamilySize {
		return nil, errBadCell
	}
	row, family, qualifier := string(c.GetRow()), string(c.GetFamily()), string(c.GetQualifier())
	return AppendCell(block, row, family, qualifier, int64(c.GetTimestamp()), CellPut, c.GetValue()), nil
}
