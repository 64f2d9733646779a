package order

import (
	"encoding/binary"
	"slices"

	"github.com/remora-hbase/remora/hbase"
)

// maxFold is the most bytes that a run of mutations is folded into.
const maxFold = 1 << 20

func sizeOf(m *hbase.Mutation) (size int) {
	if m != nil {
		for _, e := range m.Edits {
			size += len(m.Key) + len(e.Column) + len(e.Value)
		}
	}
	return size
}

// foldable reports whether one mutation can do the work of two.
func foldable(a, b *hbase.Mutation) bool {
	return simple(a) && simple(b) && a.Kind == b.Kind && a.Timestamp == b.Timestamp && a.TTL == b.TTL &&
		a.Durability == b.Durability && a.Priority == b.Priority
}

func simple(m *hbase.Mutation) bool {
	// A mutation with no edits means the whole row, which no list can say.
	if len(m.Edits) == 0 || len(m.Attributes) > 0 || m.TimeRange != (hbase.TimeRange{}) {
		return false
	}
	var columns map[string]bool
	if m.Kind.Accumulates() && len(m.Edits) > 1 {
		columns = map[string]bool{}
	}
	for _, e := range m.Edits {
		// What the transport would refuse must reach it as it is.
		bad := m.Kind.Accumulates() && e.Timestamp != hbase.Timestamp{} || m.Kind == hbase.KindIncrement && len(e.Value) != 8
		if e.OneVersion || bad || columns[e.Column] {
			return false
		}
		if columns != nil {
			columns[e.Column] = true
		}
	}
	return true
}

// fold returns the mutation that does what a run of them would.
func fold(ms []*hbase.Mutation, run []int) *hbase.Mutation {
	folded := *ms[run[0]]
	folded.Edits = nil
	places := map[string]int{}
	for _, i := range run {
		for _, e := range ms[i].Edits {
			place, seen := places[e.Column]
			switch {
			case seen && folded.Kind == hbase.KindIncrement:
				folded.Edits[place].Value = sum(folded.Edits[place].Value, e.Value, 1)
			case seen:
				folded.Edits[place].Value = append(folded.Edits[place].Value, e.Value...)
			case folded.Kind.Accumulates():
				places[e.Column], e.Value = len(folded.Edits), slices.Clip(e.Value)
				fallthrough
			default:
				folded.Edits = append(folded.Edits, e)
			}
		}
	}
	return &folded
}

func sum(a, b []byte, sign int64) []byte {
	return binary.BigEndian.AppendUint64(nil, binary.BigEndian.Uint64(a)+binary.BigEndian.Uint64(b)*uint64(sign))
}

// unfold gives each mutation of a run the result that it would have had alone.
// It works back from the final values, taking off what each one added.
func unfold(result hbase.Result, ms []*hbase.Mutation, run []int, results []hbase.Result) {
	for _, i := range slices.Backward(run) {
		if results[i] = result; len(run) == 1 || len(result.Row.Cells) == 0 {
			continue
		}
		own := make([]hbase.Cell, len(ms[i].Edits))
		for j, e := range ms[i].Edits {
			c := &result.Row.Versions(e.Column)[0] // the transport has checked that it is there
			if own[j] = *c; ms[i].Kind == hbase.KindIncrement {
				c.Value = sum(c.Value, e.Value, -1)
			} else {
				c.Value = slices.Clip(c.Value[:max(len(c.Value)-len(e.Value), 0)])
			}
		}
		slices.SortFunc(own, hbase.Cell.Compare)
		results[i].Row.Cells = own
	}
}
