package native

import (
	"cmp"
	"sync/atomic"
	"time"

	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/rpc"
	"github.com/remora-hbase/remora/internal/wire"
)

// maxRenewal is how long a scanner is kept for a consumer that takes no page. It
// pins the server's files, and the scan can resume without it.
const maxRenewal = 10 * time.Minute

// A renewal keeps a scanner's lease alive while its consumer is busy.
type renewal struct {
	timer   *time.Timer
	stopped atomic.Bool
}

// renew starts renewing a scanner, from when any page in flight has come. A renewal
// that collides with a fetch costs only a reopening.
func (t *Transport) renew(s *scanner, lease time.Duration) {
	if lease <= 0 || s.id == nil && s.pending == nil {
		return
	}
	r, id, pending, end := new(renewal), s.id, s.pending, time.Now().Add(maxRenewal)
	server, every := s.location.Region.Server, max(lease/3, 100*time.Millisecond)
	var tick func()
	tick = func() {
		if r.stopped.Load() || time.Now().After(end) {
			return
		}
		_ = t.pool.Go(func() { // a closed pool renews nothing
			next := time.Now().Add(every)
			if pending != nil && pending.Peek(func(reply *wire.Reply) { id = openID(reply, id) }) {
				if pending = nil; id == nil {
					return
				}
			}
			if pending == nil && !server.Suspect() {
				limit := retry.Limit{Ctx: t.pool.Context(), Deadline: next}
				reply := server.Start(rpc.Scans, wire.RenewScanner(*id), next).Wait(limit)
				if reply.Release(); reply.Err != nil && retry.Classify(reply.Err).Refused {
					return
				}
			}
			time.AfterFunc(time.Until(next), tick)
		})
	}
	r.timer, s.renewal = time.AfterFunc(every, tick), r
}

// openID returns the scanner that is still open after a page, if any.
func openID(reply *wire.Reply, known *uint64) *uint64 {
	var page wire.Page
	if reply.Err != nil || page.Decode(reply) != nil || page.RegionDone || page.ScanDone {
		return nil
	}
	return cmp.Or(known, page.Scanner)
}

func (s *scanner) stopRenewing() {
	if r := s.renewal; r != nil {
		r.stopped.Store(true)
		r.timer.Stop()
		s.renewal = nil
	}
}
