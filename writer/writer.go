// Package writer buffers puts and deletes, and sends them in large requests. With a
// journal, nothing that Add has accepted is lost if the process dies.
//
// Each write is stamped with this machine's clock when it is added, so sending it again
// later neither overwrites a newer write nor brings back a deleted row.
package writer

import (
	"context"
	"fmt"
	"hash/maphash"
	"sync"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bulk"
	"github.com/remora-hbase/remora/internal/journal"
	"github.com/remora-hbase/remora/internal/wire"
)

// A Writer buffers the writes to one table. It is safe for concurrent use.
type Writer struct {
	cfg       Config
	table     string
	transport driver.Transport
	maxCell   int
	journal   *journal.Journal // nil for MemoryOnly
	seed      maphash.Seed
	tally     bulk.Tally

	// ctx is the senders', and ends with Close.
	ctx       context.Context
	cancel    context.CancelFunc
	senders   sync.WaitGroup
	closing   sync.Mutex
	reporting sync.Mutex

	mu     sync.Mutex
	closed bool
	clock  clock
	queues map[string]*queue
	// latest is the last batch to hold each row, by the hash of its key.
	latest  map[uint64]*batch
	scratch []byte
	// unflushed is the writes since the last flush, whose age the timer watches.
	unflushed struct{ rows, bytes int }
	timer     *time.Timer
	// progress, if anyone waits, is closed when a batch has made an attempt.
	progress chan struct{}
	report   report
	// reported counts the failures that a Flush has taken, of which sample is one.
	reported int
	sample   Failure
	stats    Stats
}

// Open returns a Writer for a table. It checks that the table exists and that the
// clocks agree. Then it begins to replay the journal; Flush waits for that too.
func Open(ctx context.Context, client *remora.Client, table string, cfg Config) (_ *Writer, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("open a writer: %w", err)
		}
	}()
	w := &Writer{
		transport: client.Transport(), maxCell: client.Config().MaxCellSize,
		seed: maphash.MakeSeed(), queues: map[string]*queue{}, latest: map[uint64]*batch{},
	}
	if w.cfg, err = cfg.settle(client.Config().WriteBufferSize); err != nil {
		return nil, fmt.Errorf("%w: %w", hbase.ErrInvalid, err)
	}
	if w.table, err = wire.CanonicalTable(table); err != nil {
		return nil, err
	}
	ctx, cancel := w.transport.WithDeadline(ctx)
	defer cancel()
	if err := w.transport.Warm(ctx, []string{w.table}); err != nil {
		return nil, err
	}
	if err := checkSkew(ctx, w.transport, w.cfg.MaxSkew); err != nil {
		return nil, err
	}
	if cfg.Journal != "" {
		if err := w.openJournal(ctx); err != nil {
			return nil, err
		}
	}
	w.ctx, w.cancel = context.WithCancel(bulk.With(context.Background(), &w.tally))
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer = time.AfterFunc(w.cfg.MaxAge, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.flush()
	})
	w.flush()
	return w, nil
}

// Stats is what a Writer has done since it was opened.
type Stats struct {
	// Added counts the writes that Add accepted, and Replayed those found in the
	// journal. Each has since been Written, has Failed, or is Pending.
	Added, Replayed, Written, Failed, Pending int64
	// Flushes counts the flushes that had new writes, and FlushedRows those writes.
	Flushes, FlushedRows int64
	// Requests counts requests to servers, and Retries the writes that were sent again.
	Requests, Retries int64
	// BytesHeld counts against MaxMemory, and JournalBytes against MaxJournal.
	BytesHeld    int
	JournalBytes int64
}

// RowsPerFlush returns the mean number of writes in a flush.
func (s Stats) RowsPerFlush() float64 { return float64(s.FlushedRows) / float64(max(s.Flushes, 1)) }

// Stats returns the present figures.
func (w *Writer) Stats() Stats {
	w.mu.Lock()
	s := w.stats
	w.mu.Unlock()
	s.Pending = s.Added + s.Replayed - s.Written - s.Failed
	s.Requests, s.Retries = w.tally.Requests.Load(), w.tally.Retries.Load()
	if w.journal != nil {
		s.JournalBytes = w.journal.Size()
	}
	return s
}

// Sync returns once the writes added so far would outlive a loss of power. Calls that
// overlap share one sync of the disk. It fails without a journal.
func (w *Writer) Sync() error {
	if w.journal == nil {
		return w.fail("sync", wire.Invalid("the writer has no journal"), nil)
	}
	return w.journal.Sync()
}

func (w *Writer) fail(op string, cause, interrupt error) error {
	return &hbase.OpError{Op: op, Table: w.table, Err: cause, Interrupt: interrupt}
}

// await waits for progress, without w.mu meanwhile, and returns the context's error.
func (w *Writer) await(ctx context.Context) error {
	if w.progress == nil {
		w.progress = make(chan struct{})
	}
	progress := w.progress
	w.mu.Unlock()
	defer w.mu.Lock()
	select {
	case <-progress:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (w *Writer) announce() {
	if w.progress != nil {
		close(w.progress)
		w.progress = nil
	}
}
