package order

import (
	"context"
	"errors"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bulk"
	"github.com/remora-hbase/remora/internal/spare"
)

// MutateMany sends a batch in waves, each with one mutation for each row. A run
// of mutations of one row and kind is folded into one, so a wide row or a busy
// counter needs one wave and not one for each.
func (k *keeper) MutateMany(ctx context.Context, table string, ms []*hbase.Mutation) []hbase.Result {
	b := batches.Get()
	defer b.recycle()
	if b.chain(ms); len(b.rows) == len(ms) {
		return k.send(ctx, table, ms)
	}
	ctx, cancel := k.WithDeadline(ctx)
	defer cancel()

	results := make([]hbase.Result, len(ms))
	for rows := b.rows; len(rows) > 0; {
		b.wave = b.wave[:0]
		for i := range rows {
			b.wave = append(b.wave, b.take(&rows[i]))
		}
		unfinished := rows[:0]
		for i, result := range k.send(ctx, table, b.wave) {
			r := rows[i]
			if r.count > 1 && mayBeOnesFault(result.Err) {
				r.most = r.count / 2 // narrow it down
			} else {
				run := b.run(r)
				unfold(result, ms, run, results)
				r.first = b.next[run[len(run)-1]]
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

// A batch is the working memory of one call of MutateMany.
type batch struct {
	ms []*hbase.Mutation
	// next links each mutation to the next for its row, and last is each row's last.
	next []int
	last map[string]int
	rows []row

	wave    []*hbase.Mutation
	indexes []int
}

// A row is the unsent mutations of one key. The first count are in this wave.
type row struct{ first, count, most int }

var batches spare.Pool[batch]

// chain finds the rows of some mutations.
func (b *batch) chain(ms []*hbase.Mutation) {
	if b.last == nil {
		b.last = make(map[string]int, len(ms))
	}
	b.ms, b.next, b.rows = ms, b.next[:0], b.rows[:0]
	for i, m := range ms {
		if b.next = append(b.next, end); m != nil {
			previous, seen := b.last[m.Key]
			if b.last[m.Key] = i; seen {
				b.next[previous] = i
				continue
			}
		}
		b.rows = append(b.rows, row{first: i, most: len(ms)})
	}
}

// recycle drops a batch that is huge, or has room for far more than it held: clearing
// that would cost more than a small call.
func (b *batch) recycle() {
	if len(b.ms) <= 2*bulk.Rows && cap(b.next) <= 16*len(b.ms)+64 {
		clear(b.last)
		clear(b.wave[:cap(b.wave)])
		b.ms = nil
		batches.Put(b)
	}
}

// run returns, until its next call, the indexes of a row's mutations that are in this wave.
func (b *batch) run(r row) []int {
	b.indexes = b.indexes[:0]
	for at := r.first; len(b.indexes) < r.count; at = b.next[at] {
		b.indexes = append(b.indexes, at)
	}
	return b.indexes
}

// take puts as many of a row's mutations in this wave as can be folded together.
func (b *batch) take(r *row) *hbase.Mutation {
	first := b.ms[r.first]
	if r.count = 1; b.next[r.first] == end {
		return first
	}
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
