package writer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
)

// Flush sends what has been added, and waits until each write is acknowledged or has
// failed. If any has failed since the last Flush, or the wait ends first, it returns
// an [*Error].
//
// The context's deadline bounds the wait. Without one, the client's timeout bounds
// each wait for progress.
func (w *Writer) Flush(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return w.fail("flush", ErrClosed, nil)
	}
	since := w.reported
	pending, cause := w.drain(ctx)
	return w.takeReport(since, pending, cause)
}

// drain flushes, and waits for the batches that there are now.
func (w *Writer) drain(ctx context.Context) (pending int, cause error) {
	w.flush()
	var batches []*batch
	dead := map[*queue]int{}
	for _, q := range w.queues {
		batches, dead[q] = append(batches, q.batches...), q.dead
	}
	alive := func(b *batch) bool { return !b.done && b.queue.dead == dead[b.queue] }
	var interrupt error
	for interrupt == nil && slices.ContainsFunc(batches, alive) {
		step, cancel := w.transport.WithDeadline(ctx)
		for before := len(batches); interrupt == nil && len(batches) == before && slices.ContainsFunc(batches, alive); {
			interrupt = w.await(step)
			batches = slices.DeleteFunc(batches, func(b *batch) bool { return b.done })
		}
		cancel()
	}
	if len(batches) == 0 {
		// A write that the caller now makes directly must not be hidden by our delete.
		if lead := w.clock.lead(); lead > 0 {
			w.mu.Unlock()
			defer w.mu.Lock()
			retry.Within(ctx, lead).Wait(nil)
		}
		return 0, nil
	}
	cause = interrupt
	for _, b := range batches {
		if pending += len(b.items); b.setback != nil {
			cause = b.setback
		}
	}
	if interrupt != nil && !errors.Is(cause, interrupt) {
		cause = fmt.Errorf("%w: %w", interrupt, cause)
	}
	return pending, cause
}

// Close is a last Flush, after which the Writer takes nothing more. Writes that are
// still unacknowledged stay in the journal or, without one, are reported as failed.
// A second Close does nothing. Close a Writer before its client.
func (w *Writer) Close(ctx context.Context) error {
	w.closing.Lock()
	defer w.closing.Unlock()
	w.mu.Lock()
	if w.closed {
		w.mu.Unlock()
		return nil
	}
	since := w.reported
	w.closed = true
	w.announce()
	_, cause := w.drain(ctx)
	w.timer.Stop()
	w.cancel()
	w.mu.Unlock()
	w.senders.Wait()

	pending, failures, cause := w.abandon(cause)
	w.notify(failures)
	w.mu.Lock()
	w.noteFailures(failures)
	err := w.takeReport(since, pending, cause)
	w.mu.Unlock()
	if w.journal != nil {
		if closeErr := w.journal.Close(); closeErr != nil {
			return errors.Join(err, closeErr)
		}
	}
	return err
}

// abandon accounts for the writes that are left once the senders have stopped.
func (w *Writer) abandon(cause error) (pending int, failures []Failure, _ error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, explained := errors.AsType[*hbase.OpError](cause)
	for _, q := range w.queues {
		for _, b := range q.batches {
			if e, ok := errors.AsType[*hbase.OpError](b.setback); ok && e.Err != nil && !explained {
				// The attempt that Close cut short says where it was stuck.
				cause, explained = fmt.Errorf("%w: %s %s: %w", cause, e.Step, e.Server, e.Err), true
			}
			if w.journal != nil {
				pending += len(b.items)
				continue
			}
			err := &hbase.OpError{Op: "close", Table: w.table, Err: cause, OutcomeUnknown: b.sending}
			for _, it := range b.items {
				failures = append(failures, failureOf(b.contents, it, err))
			}
		}
		q.dead++ // which ends any Flush
		w.stats.BytesHeld -= q.held
	}
	return pending, failures, cause
}
