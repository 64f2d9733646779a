package writer

import (
	"slices"

	"github.com/remora-hbase/remora/internal/bulk"
	"github.com/remora-hbase/remora/internal/journal"
	"github.com/remora-hbase/remora/internal/record"
	"github.com/remora-hbase/remora/internal/spare"
)

// maxSending is how many of a server's batches are in flight at once, so that it has
// the next while its answer is on the way.
const maxSending = 2

// A queue is the unfinished batches for one server, in order.
type queue struct {
	batches       []*batch
	sending, held int
	// dead counts the failed attempts that waiting will not mend, as at a disabled table.
	dead int
}

// A batch is one request. It takes more writes until it is full or is sent, so a server
// that falls behind gets fuller requests.
type batch struct {
	queue *queue
	*contents
	size int // on the wire
	// setback is why its last attempt failed.
	setback error
	// follows means that it shares a row with an earlier batch, and so must wait for
	// all of those.
	due, follows, sending, done bool
}

type contents struct {
	records []byte
	items   []item
}

type item struct {
	start, end int
	row        uint64
	tag        int64
	ref        journal.Ref
}

var contentsPool spare.Pool[contents]

func (c *contents) record(it item) []byte { return c.records[it.start:it.end] }

// queueFor keeps a row in one queue for as long as it has a write there, even if its
// region moves. The transport finds the region wherever it is.
func (w *Writer) queueFor(server string, row uint64) *queue {
	if b := w.latest[row]; b != nil {
		return b.queue
	}
	q := w.queues[server]
	if q == nil {
		q = new(queue)
		w.queues[server] = q
	}
	return q
}

func (w *Writer) enqueue(q *queue, payload []byte, it item, size int) {
	var b *batch
	if n := len(q.batches); n > 0 {
		b = q.batches[n-1]
	}
	if b == nil || b.sending || len(b.items) == bulk.Rows || b.size+size > bulk.Bytes {
		b = &batch{queue: q, contents: contentsPool.Get()}
		q.batches = append(q.batches, b)
	}
	if earlier := w.latest[it.row]; earlier != b {
		b.follows, w.latest[it.row] = b.follows || earlier != nil, b
	}
	it.start, it.end = len(b.records), len(b.records)+len(payload)
	b.records, b.items, b.size = append(b.records, payload...), append(b.items, it), b.size+size

	held := len(payload) + record.Overhead
	q.held, w.stats.BytesHeld = q.held+held, w.stats.BytesHeld+held
	w.unflushed.rows, w.unflushed.bytes = w.unflushed.rows+1, w.unflushed.bytes+size
}

// flush makes every batch due.
func (w *Writer) flush() {
	if w.unflushed.rows == 0 {
		return
	}
	w.stats.Flushes, w.stats.FlushedRows = w.stats.Flushes+1, w.stats.FlushedRows+int64(w.unflushed.rows)
	w.unflushed.rows, w.unflushed.bytes = 0, 0
	for _, q := range w.queues {
		for i := len(q.batches) - 1; i >= 0 && !q.batches[i].due; i-- {
			q.batches[i].due = true
		}
		w.dispatch(q)
	}
}

func (w *Writer) dispatch(q *queue) {
	for q.sending < min(maxSending, len(q.batches)) && w.ctx.Err() == nil {
		b := q.batches[q.sending]
		if !b.due || b.follows && q.sending > 0 {
			return
		}
		b.sending, q.sending = true, q.sending+1
		w.senders.Go(func() { w.send(b) })
	}
}

// finish takes away a batch whose writes have all ended.
func (w *Writer) finish(b *batch) {
	q, held := b.queue, len(b.records)+len(b.items)*record.Overhead
	for _, it := range b.items {
		if w.latest[it.row] == b {
			delete(w.latest, it.row)
		}
	}
	q.batches = slices.DeleteFunc(q.batches, func(other *batch) bool { return other == b })
	q.sending, q.held, w.stats.BytesHeld = q.sending-1, q.held-held, w.stats.BytesHeld-held
	if cap(b.records) <= 2*bulk.Bytes {
		clear(b.items)
		b.records, b.items = b.records[:0], b.items[:0]
		contentsPool.Put(b.contents)
	}
	b.done, b.contents = true, nil
	w.dispatch(q)
}
