package writer

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/journal"
	"github.com/remora-hbase/remora/internal/record"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/spare"
)

// retryPause is the wait after a whole call has failed, with all its own retries.
const retryPause = 500 * time.Millisecond

// decoded is the scratch space for one request's mutations.
type decoded struct {
	mutations []hbase.Mutation
	pointers  []*hbase.Mutation
}

var decodedPool spare.Pool[decoded]

func (d *decoded) of(c *contents, items []item) []*hbase.Mutation {
	d.mutations, d.pointers = slices.Grow(d.mutations[:0], len(items))[:len(items)], d.pointers[:0]
	for i, it := range items {
		_, _ = record.Decode(c.record(it), &d.mutations[i]) // this process made it, or has read it once
		d.pointers = append(d.pointers, &d.mutations[i])
	}
	return d.pointers
}

// A verdict is what one attempt at a batch has done.
type verdict struct {
	done     []journal.Ref
	written  int
	failures []Failure
	failed   []item
	// again are to be sent again, and setback is the first reason.
	again   []item
	setback error
}

// send works at a batch until each write has succeeded or never can, or until Close
// gives up. What is left then stays in the batch.
func (w *Writer) send(b *batch) {
	d := decodedPool.Get()
	defer decodedPool.Put(d)
	for todo := b.items; ; {
		v := w.judge(b, todo, w.transport.MutateMany(w.ctx, w.table, d.of(b.contents, todo)))
		w.record(b, &v)
		w.notify(v.failures)

		w.mu.Lock()
		w.stats.Written += int64(v.written)
		w.noteFailures(v.failures)
		q, stopped := b.queue, w.ctx.Err() != nil
		if !stopped || b.setback == nil {
			b.setback = v.setback
		}
		switch todo = v.again; {
		case len(todo) == 0:
			w.finish(b)
		case stopped:
			b.items = todo
		case !retry.Classify(v.setback).Retry:
			q.dead++
		}
		w.announce()
		if w.mu.Unlock(); len(todo) == 0 || stopped {
			return
		}
		retry.Within(w.ctx, retryPause).Wait(nil)
		w.tally.Retries.Add(int64(len(todo)))
	}
}

func (w *Writer) judge(b *batch, items []item, results []hbase.Result) (v verdict) {
	// Two writes can share a stamp, and then the later to arrive wins. So a row's later
	// writes are repeated along with one that failed.
	var stuck map[uint64]bool
	for i, it := range items {
		switch err := results[i].Err; {
		case stuck[it.row]:
			v.again = append(v.again, it)
		case err == nil:
			if v.written++; w.journal != nil {
				v.done = append(v.done, it.ref)
			}
		case hopeless(err):
			v.failures, v.failed = append(v.failures, failureOf(b.contents, it, err)), append(v.failed, it)
		default:
			if v.setback == nil {
				v.setback, stuck = err, map[uint64]bool{}
			}
			v.again, stuck[it.row] = append(v.again, it), true
		}
	}
	return v
}

// hopeless reports whether a write failed for what it holds. What is wrong with the
// table, the login or the client would fail every write, and can be mended.
func hopeless(err error) bool {
	return !retry.Classify(err).Retry && !slices.ContainsFunc([]error{
		hbase.ErrTableNotFound, hbase.ErrTableDisabled, hbase.ErrAccessDenied, hbase.ErrOverloaded, hbase.ErrClosed,
	}, func(mendable error) bool { return errors.Is(err, mendable) })
}

func failureOf(c *contents, it item, cause error) Failure {
	f := Failure{Mutation: new(hbase.Mutation), Tag: it.tag, Err: cause, size: it.end - it.start}
	_, _ = record.Decode(bytes.Clone(c.record(it)), f.Mutation) // as in decoded.of
	return f
}

// record tells the journal of a verdict.
func (w *Writer) record(b *batch, v *verdict) {
	if w.journal == nil {
		return
	}
	if len(v.failed) > 0 {
		rejections := make([]journal.Rejection, len(v.failed))
		for i, it := range v.failed {
			rejections[i] = journal.Rejection{Payload: b.record(it), Cause: v.failures[i].Err.Error()}
		}
		// Either way they are reported, and must not block the rest.
		setAside := w.journal.Reject(rejections) == nil
		for i, it := range v.failed {
			v.failures[i].SetAside, v.done = setAside, append(v.done, it.ref)
		}
	}
	w.journal.Ack(v.done)
}
