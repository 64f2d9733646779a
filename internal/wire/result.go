package wire

import (
	"fmt"
	"slices"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
)

// An Outcome is the answer to one Action.
type Outcome struct {
	Row    hbase.Row
	Err    error
	Exists bool
	// Skipped means that a condition did not hold.
	Skipped bool
	// Ran is set if Err arose while the server was working through a run of
	// actions. Such an error is reported for all of them, even those it applied.
	Ran bool
}

// DecodeSingle decodes the reply to an action that travelled alone.
func DecodeSingle(r *Reply, server string, shape Shape) (o Outcome, err error) {
	if shape >= atomicMulti {
		return decodeAtomic(r, server, shape == conditionalMulti)
	}
	cells, judged := r.Cells, shape == Plain
	f := fields{rest: r.Body}
	for f.next() {
		switch f.tag {
		case 1<<3 | delimited:
			if cells, err = o.decodeResult(f.bytes, cells); err != nil {
				return Outcome{}, err
			}
		case 2<<3 | varint:
			o.Skipped, judged = shape != Plain && f.value == 0, true
		}
	}
	switch {
	case f.err != nil:
		return Outcome{}, f.err
	case len(cells) > 0:
		return Outcome{}, errExtraCells
	case !judged:
		return Outcome{}, errNoVerdict
	}
	return o, nil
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

// NewValues picks out the cells that increments and appends changed. Some
// releases answer a repeated nonce with the whole row.
func NewValues(answer hbase.Row, ms []*hbase.Mutation) (hbase.Row, error) {
	wanted := 0
	// An atomic change's results come in the order of its mutations.
	slices.SortStableFunc(answer.Cells, hbase.Cell.Compare)
	for _, m := range ms {
		for i := 0; i < len(m.Edits) && m.Kind.Accumulates(); i++ {
			value, ok := answer.Value(m.Edits[i].Column)
			if wanted++; !ok || m.Kind == hbase.KindIncrement && len(value) != 8 {
				return hbase.Row{}, &hbase.OpError{Err: Malformed(fmt.Sprintf("it lacks the new value of %.100q", m.Edits[i].Column)), OutcomeUnknown: true}
			}
		}
	}
	if len(answer.Cells) > wanted {
		changed := map[string]bool{}
		for _, m := range ms {
			for _, e := range m.Edits {
				changed[e.Column] = changed[e.Column] || m.Kind.Accumulates()
			}
		}
		answer.Cells = slices.DeleteFunc(answer.Cells, func(c hbase.Cell) bool { return !changed[c.Column()] })
	}
	return answer, nil
}
