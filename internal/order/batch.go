package order

import (
	"context"
	"errors"

	"github.com/remora-hbase/remora/hbase"
)

// MutateMany sends a batch in waves, each with one mutation for each row. A run
// of mutations of one row and kind is folded into one, so a wide row or a busy
// counter needs one wave and not one for each.
func (k *keeper) MutateMany(ctx context.Context, table string, ms []*hbase.Mutation) []hbase.Result {
	next, heads := chainRows(ms)
	if len(heads) == len(ms) {
		return k.send(ctx, table, ms)
	}
	ctx, cancel := k.WithDeadline(ctx)
	defer cancel()

	b := batch{ms: ms, next: next}
	results := make([]hbase.Result, len(ms))
	rows := make([]row, len(heads))
	for i, head := range heads {
		rows[i] = row{first: head, most: len(ms)}
	}
	for len(rows) > 0 {
		wave := make([]*hbase.Mutation, len(rows))
		for i := range rows {
			wave[i] = b.take(&rows[i])
		}
		unfinished := rows[:0]
		for i, result := range k.send(ctx, table, wave) {
			r := rows[i]
			if r.count > 1 && mayBeOnesFault(result.Err) {
				r.most = r.count / 2 // narrow it down
			} else {
				run := b.run(r)
				unfold(result, ms, run, results)
				r.first = next[run[len(run)-1]]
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
	return refused || errors.Is(err, hbase.ErrInvalid) || errors.Is(err, hbase.ErrTooLarge) || errors.Is(err, errors.ErrUnsupported)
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

// run returns the indexes of a row's mutations that are in this wave.
func (b *batch) run(r row) []int {
	run := make([]int, r.count)
	for i, at := 0, r.first; i < r.count; i, at = i+1, b.next[at] {
		run[i] = at
	}
	return run
}

// take puts as many of a row's mutations in this wave as can be folded together.
func (b *batch) take(r *row) *hbase.Mutation {
	first := b.ms[r.first]
	r.count = 1
	for i, size := b.next[r.first], sizeOf(first); i != end && r.count < r.most; i = b.next[i] {
		if size += sizeOf(b.ms[i]); size > maxFold || !foldable(first, b.ms[i]) {
			break
		}
		r.count++
	}
	if r.count == 1 {
		return first
	}
	return fold(b.ms, b.run(*r))
}
