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
	"github.com/remora-hbase/remora/internal/wire"
)

// openJournal queues what an earlier writer left unacknowledged.
func (w *Writer) openJournal(ctx context.Context) error {
	cluster, err := w.transport.ClusterID(ctx)
	if err != nil {
		return err
	}
	var (
		m      hbase.Mutation
		damage []journal.Damage
		bad    = journal.Damage{File: w.cfg.Journal}
	)
	w.clock.now = time.Now().UnixMilli()
	replay := func(payload []byte, ref journal.Ref, done bool) bool {
		stamp, err := record.Decode(payload, &m)
		if err != nil {
			bad.Bytes += int64(len(payload))
			return false
		}
		if stamp.Set {
			w.clock.note(&m, stamp.Millis)
		}
		// A row's later writes are repeated too, since they can share a stamp.
		it := item{row: maphash.String(w.seed, m.Key), ref: ref}
		if done && w.latest[it.row] == nil {
			return false
		}
		size, _ := wire.CheckMutation(&m, -1) // the transport will report a fault
		w.enqueue(w.queueFor(w.transport.ServerOf(w.table, m.Key), it.row), payload, it, size)
		w.stats.Replayed++
		return true
	}
	if w.journal, damage, err = journal.Open(w.cfg.Journal, cluster, w.table, w.cfg.MaxJournal, replay); err != nil {
		return err
	}
	if w.cfg.RetryRejected {
		more, err := w.journal.Revive(replay)
		if damage = append(damage, more...); err != nil {
			return errors.Join(err, w.journal.Close())
		}
	}
	for _, d := range append(damage, bad) {
		if d.Bytes > 0 {
			w.report.damage = errors.Join(w.report.damage, fmt.Errorf("%w: %d bytes of %s cannot be read", ErrDamaged, d.Bytes, d.File))
		}
	}
	return nil
}
