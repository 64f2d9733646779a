package native

import (
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/rpc"
	"github.com/remora-hbase/remora/internal/wire"
)

// A scanner is a scan's state on one server, for one region.
//
// A request whose reply is lost is never sent again, because the server may
// have moved on or closed the scanner. The cursor opens a new one instead.
type scanner struct {
	location *locate.Location
	// id is set from the first reply until the server closes the scanner.
	id  *uint64
	seq uint64
	// lingers means that the server does not close it at the region's end.
	lingers bool
	// short means that it was opened to read little.
	short bool
	// pending is the request in flight, if any, which the server drops at deadline.
	pending  *rpc.Pending
	deadline time.Time
	renewal  *renewal
}

// newScanner returns a scanner that has sent nothing. It counts against its server
// until release.
func newScanner(location *locate.Location) (*scanner, error) {
	server := location.Region.Server
	if err := server.Scanners.Take(1); err != nil {
		return nil, retry.At(hbase.StepQueue, server.Addr, err)
	}
	return &scanner{location: location}, nil
}

// accept decodes the reply to the pending request.
func (s *scanner) accept(reply *wire.Reply, page *wire.Page) error {
	s.pending = nil
	if reply.Err != nil {
		return reply.Err
	}
	err := page.Decode(reply)
	if s.id == nil {
		s.id, s.lingers = page.Scanner, !page.ReadPoint
	}
	switch {
	case err != nil:
		return at(s.location, err)
	case page.ScanDone || page.RegionDone && !s.lingers:
		s.id = nil
	case s.id == nil && !page.RegionDone:
		return at(s.location, wire.Malformed("a scan's first reply names no scanner"))
	}
	return nil
}

// lateReply is how long after its deadline a reply may still be on its way.
const lateReply = 250 * time.Millisecond

// release closes a scanner in the background. A request in flight is awaited
// first: it may carry the scanner's id, and the server refuses a close beside it.
func (t *Transport) release(s *scanner) {
	if s == nil {
		return
	}
	server := s.location.Region.Server
	if s.stopRenewing(); s.id == nil && s.pending == nil {
		server.Scanners.Add(-1)
		return
	}
	t.releasing.Add(1)
	if t.pool.Go(func() {
		defer t.releasing.Add(-1)
		defer server.Scanners.Add(-1)
		ctx := t.pool.Context()
		if s.pending != nil {
			reply := s.pending.Wait(retry.Limit{Ctx: ctx, Deadline: s.deadline.Add(lateReply)})
			_ = s.accept(&reply, new(wire.Page)) // only the id matters
			reply.Release()
		}
		if s.id != nil {
			limit := retry.Within(ctx, t.cfg.Attempt.Scan)
			if server.TakeTurn(limit) == nil { // if either fails, the lease will end it
				reply := server.StartPage(wire.CloseScanner(*s.id), limit.Deadline).Wait(limit)
				reply.Release()
			}
		}
	}) != nil {
		t.releasing.Add(-1)
	}
}
