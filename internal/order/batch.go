package order

import (
	"context"
	"errors"

	"github.com/remora-hbase/remora/hbase"
)

// maxFold is the most bytes that a run of mutations is folded into.
const maxFold = 1 << 20

// MutateMany sends a batch in waves, each with one mutation for each row. A run
// of puts to one row, or of deletes, is folded into one mutation, so a wide row
// needs one wave and not one for each column.
func (k *keeper) MutateMany(ctx context.Context, table string, ms []*hbase.Mutation) []hbase.Result {
	next, heads := chainRows(ms)
	if len(heads) == len(ms) {
		return k.send(ctx, table, ms)
	}
	if _, ok := ctx.Deadline(); !ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, k.timeout)
		defer cancel()
	}

	b := batch{ms: ms, next: next}
	results := make([]hbase.Result, len(ms))
	rows := make([]row, len(heads))
	for i, head := range heads {
		rows[i] = row{first: head, most: len(ms)}
	}
	for len(rows) > 0 {
		wave := make([]*hbase.Mutation, len(rows))
		for i := range rows {
			wave[i] = b.fold(&rows[i])
		}
		unfinished := rows[:0]
		for i, result := range k.send(ctx, table, wave) {
			r := rows[i]
			if r.count > 1 && mayBeOnesFault(result.Err) {
				r.most = r.count / 2 // narrow it down
			} else {
				for range r.count {
					results[r.first], r.first = result, next[r.first]
				}
				if result.Err == nil {
					r.most = min(2*r.most, len(ms))
				}
			}
			if r.first != end {
				unfinished = append(unfinished, r)
			}
		}
		rows = unfinished
	}
	return results
}

// mayBeOnesFault reports whether a folded mutation was refused for what one of
// its parts holds.
func mayBeOnesFault(err error) bool {
	e, ok := errors.AsType[*hbase.OpError](err)
	if !ok || e.OutcomeUnknown || e.Interrupt != nil {
		return false
	}
	_, refused := errors.AsType[*hbase.ServerError](err)
	return refused || errors.Is(err, hbase.ErrInvalid) || errors.Is(err, hbase.ErrTooLarge)
}

// end is the index after a row's last mutation.
const end = -1

// chainRows links each mutation to the next for its row, and returns each row's first.
func chainRows(ms []*hbase.Mutation) (next, heads []int) {
	next, heads = make([]int, len(ms)), make([]int, 0, len(ms))
	last := make(map[string]int, len(ms))
	for i, m := range ms {
		next[i] = end
		if m != nil {
			previous, seen := last[m.Key]
			if last[m.Key] = i; seen {
				next[previous] = i
				continue
			}
		}
		heads = append(heads, i)
	}
	return next, heads
}

type batch struct {
	ms   []*hbase.Mutation
	next []int
}

// A row is the unsent mutations of one key. The first count are in this wave.
type row struct{ first, count, most int }

func (b *batch) fold(r *row) *hbase.Mutation {
	first := b.ms[r.first]
	r.count = 1
	if b.next[r.first] == end {
		return first
	}
	folded := *first
	folded.Edits = first.Edits[:len(first.Edits):len(first.Edits)]
	size := sizeOf(first)
	for i := b.next[r.first]; i != end && r.count < r.most; i = b.next[i] {
		m := b.ms[i]
		// A mutation with no edits means the whole row, which no list can say.
		if size += sizeOf(m); m.Kind != first.Kind || len(first.Edits) == 0 || len(m.Edits) == 0 || size > maxFold {
			break
		}
		folded.Edits = append(folded.Edits, m.Edits...)
		r.count++
	}
	return &folded
}

func sizeOf(m *hbase.Mutation) (size int) {
	for _, e := range m.Edits {
		size += len(m.Key) + len(e.Column) + len(e.Value)
	}
	return size
}
