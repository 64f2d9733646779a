package writer

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/journal"
	"github.com/remora-hbase/remora/internal/record"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

// Put is Add for a put of values.
func (w *Writer) Put(ctx context.Context, key string, values hbase.Values) error {
	return w.Add(ctx, hbase.NewPut(key).SetAll(values))
}

// Add copies a put or a delete into the buffer, and into the journal if there is one.
// Writes to one row take effect in the order that they were added. If Add fails, the
// write was not accepted.
//
// When the buffer is full, Add waits for room until the context's deadline or, without
// one, for the client's timeout. It refuses what cannot safely be sent twice: an
// increment, an append, or the delete of a column's newest version.
func (w *Writer) Add(ctx context.Context, m *hbase.Mutation) error { return w.AddTagged(ctx, m, 0) }

// AddTagged is Add with a number, such as that of a line, which a Failure gives back.
func (w *Writer) AddTagged(ctx context.Context, m *hbase.Mutation, tag int64) error {
	size, err := w.check(m)
	if err != nil {
		return w.fail("add", err, nil)
	}
	if err := ctx.Err(); err != nil {
		return w.fail("add", nil, err)
	}
	server, it := w.transport.ServerOf(w.table, m.Key), item{row: maphash.String(w.seed, m.Key), tag: tag}
	w.mu.Lock()
	lead, err := w.accept(m, server, it, size)
	if errors.Is(err, ErrFull) {
		lead, err = w.acceptWithRoom(ctx, m, server, it, size)
	} else if err != nil {
		err = w.fail("add", err, nil)
	}
	w.mu.Unlock()
	if lead > maxLead {
		retry.Within(ctx, min(lead-maxLead, maxLead)).Wait(nil)
	}
	return err
}

// check returns a mutation's size on the wire.
func (w *Writer) check(m *hbase.Mutation) (int, error) {
	size, err := wire.CheckMutation(m, w.maxCell)
	if err != nil {
		return 0, err
	}
	if wire.ClassOf(m) != wire.Write {
		return 0, wire.Invalid(fmt.Sprintf("this %v cannot safely be sent twice, so it cannot be buffered; use Table.Batch", m.Kind))
	}
	return max(size, len(m.Key)), nil
}

func (w *Writer) acceptWithRoom(ctx context.Context, m *hbase.Mutation, server string, it item, size int) (time.Duration, error) {
	ctx, cancel := w.transport.WithDeadline(ctx)
	defer cancel()
	var interrupt error
	for {
		lead, err := w.accept(m, server, it, size)
		if err == nil {
			return lead, nil
		}
		if errors.Is(err, ErrFull) {
			if w.flush(); !w.cfg.NoWait && interrupt == nil && len(w.latest) > 0 {
				interrupt = w.await(ctx)
				continue
			}
			err = w.explainFull(err)
		}
		return 0, w.fail("add", err, interrupt)
	}
}

func (w *Writer) explainFull(err error) error {
	if n := len(w.report.failures); n > 0 {
		err = fmt.Errorf("%w; %d failed writes wait for Flush to report them", err, n)
	}
	for _, q := range w.queues {
		if len(q.batches) > 0 && q.batches[0].setback != nil {
			return fmt.Errorf("%w; the last attempt failed: %s", err, q.batches[0].setback.Error())
		}
	}
	return err
}

var errJournalFull = fmt.Errorf("%w: %w", ErrFull, journal.ErrFull)

// accept stamps and queues a write, if there is room. It returns how far its stamp has
// been raised above the clock.
func (w *Writer) accept(m *hbase.Mutation, server string, it item, size int) (lead time.Duration, err error) {
	if w.closed {
		return 0, ErrClosed
	}
	stamp, lead := w.clock.next(m)
	payload := record.Append(w.scratch[:0], m, stamp)
	const keptScratch = 1 << 20
	if cap(payload) <= keptScratch {
		w.scratch = payload
	}
	q, held := w.queueFor(server, it.row), len(payload)+record.Overhead
	if w.stats.BytesHeld > 0 && w.stats.BytesHeld+held > w.cfg.MaxMemory ||
		q.held > 0 && q.held+held > w.cfg.MaxMemory/2 {
		return 0, ErrFull
	}
	if w.journal != nil {
		if it.ref, err = w.journal.Append(payload); errors.Is(err, journal.ErrFull) {
			return 0, errJournalFull
		} else if err != nil {
			return 0, fmt.Errorf("journal: %w", err)
		}
	}
	if !m.Timestamp.Set {
		w.clock.note(m, stamp)
	}
	w.stats.Added++
	if w.enqueue(q, payload, it, size); w.unflushed.bytes > w.cfg.BufferSize || w.unflushed.rows >= w.cfg.MaxRows {
		w.flush()
	} else if w.unflushed.rows == 1 {
		w.timer.Reset(w.cfg.MaxAge)
	}
	return lead, nil
}
