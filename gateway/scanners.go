package gateway

import (
	"container/list"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/gauge"
	"github.com/remora-hbase/remora/internal/thriftwire"
)

const (
	// parkAfter is how long an unused scanner keeps its cursor.
	parkAfter = time.Minute
	// forsakenAfter is how long the stock server keeps an unused scanner. At a limit, one that
	// is older makes way.
	forsakenAfter = 2 * time.Minute
)

var errUnknownScanner = errors.New("scanner ID is invalid: it has been closed, has expired, or is another gateway's")

// scanners are all that are open. As on the stock server, an id works on any connection.
type scanners struct {
	limit, liveLimit int
	idle             time.Duration
	memory           *gauge.Gauge

	mu   sync.Mutex
	byID map[int32]*scanner
	// resting are those in no call, the first to be dropped first. live are those of them
	// with a cursor.
	resting, live list.List
}

func newScanners(g *Server) *scanners {
	const pagesPerCursor = 2
	return &scanners{
		limit: g.cfg.MaxScanners, liveLimit: max(g.cfg.MaxBuffered/2/(pagesPerCursor*g.client.Config().ScanPageSize), 1),
		idle: g.cfg.ScannerIdle, memory: &g.buffered, byID: map[int32]*scanner{},
	}
}

// open checks and registers a scan.
func (s *session) open(table string, scan thriftwire.Scan, err error) (reply, error) {
	if err != nil {
		return nil, err
	}
	sc, err := s.newScanner(table, scan)
	if err == nil {
		err = s.scanners.add(sc, s)
	}
	return &thriftwire.IntReply{Value: sc.id}, err
}

// fetch reads an open scanner's next page. One row is the default.
func (s *session) fetch(call *thriftwire.ScannerCall, encode encoder) (reply, error) {
	sc, err := s.scanners.take(call.ID, s)
	if err != nil {
		return nil, err
	}
	defer s.scanners.put(sc)
	rows, err := s.page(sc, rowsWanted(call.Rows))
	return encode(rows, sc), err
}

func rowsWanted(n *int32) int {
	if n == nil {
		return 1
	}
	return int(*n)
}

func (all *scanners) add(sc *scanner, owner *session) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	if share := max(all.limit/4, 1); len(owner.own) >= share && !all.evict(owner) {
		return fmt.Errorf("%w: this connection has %d open scanners, a quarter of max-scanners; close those that it has finished with", hbase.ErrOverloaded, share)
	}
	if len(all.byID) >= all.limit && !all.evict(nil) {
		return fmt.Errorf("%w: the limit of %d open scanners is reached (max-scanners)", hbase.ErrOverloaded, all.limit)
	}
	// A small scan is bounded by the count, so that it never fails for others' large calls.
	const ordinary = 4 << 10
	if sc.request = max(owner.held-ordinary, 0); sc.request > 0 {
		if err := all.memory.Take(sc.request); err != nil {
			return err
		}
	}
	// An id is random, so that one from before a restart does not read another client's rows.
	for sc.charged = sc.request; sc.id == 0 || all.byID[sc.id] != nil; {
		sc.id = rand.Int32()
	}
	all.byID[sc.id] = sc
	sc.adopt(owner)
	all.rest(sc)
	return nil
}

// evict drops a scanner that seems forsaken: the owner's or, if that is nil, anyone's.
func (all *scanners) evict(owner *session) bool {
	for e := all.resting.Front(); e != nil; e = e.Next() {
		switch sc := e.Value.(*scanner); {
		case sc.owner != nil && time.Since(sc.used) < forsakenAfter:
			return false
		case owner == nil || sc.owner == owner:
			all.drop(sc)
			return true
		}
	}
	return false
}

func (sc *scanner) adopt(owner *session) {
	if sc.owner != nil {
		delete(sc.owner.own, sc)
	}
	if sc.owner = owner; owner == nil {
		return
	}
	if owner.own == nil {
		owner.own = map[*scanner]bool{}
	}
	owner.own[sc] = true
}

// take lends a scanner for one call.
func (all *scanners) take(id int32, user *session) (*scanner, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	sc := all.byID[id]
	if sc == nil {
		return nil, errUnknownScanner
	} else if sc.busy {
		return nil, exception("DoNotRetryIOException", "scanner %d is being read on another connection", id)
	}
	sc.busy = true
	sc.adopt(user)
	all.unlist(sc)
	return sc, nil
}

func (all *scanners) put(sc *scanner) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if sc.busy = false; sc.closed {
		all.drop(sc)
		return
	}
	all.rest(sc)
	if all.live.Len() > all.liveLimit {
		all.park(all.live.Front().Value.(*scanner))
	}
}

func (all *scanners) rest(sc *scanner) {
	sc.used, sc.place = time.Now(), all.resting.PushBack(sc)
	if sc.cursor != nil {
		sc.livePlace = all.live.PushBack(sc)
	}
	holds := sc.request
	if len(sc.rest.Cells) > 0 {
		holds = max(sc.charged, holds+thriftwire.Size(sc.rest)) // a cut row's memory is freed as one
	}
	all.memory.Add(holds - sc.charged)
	sc.charged = holds
}

func (all *scanners) unlist(sc *scanner) {
	if sc.place != nil {
		all.resting.Remove(sc.place)
	}
	if sc.livePlace != nil {
		all.live.Remove(sc.livePlace)
	}
	sc.place, sc.livePlace = nil, nil
}

func (all *scanners) park(sc *scanner) {
	all.live.Remove(sc.livePlace)
	sc.livePlace = nil
	sc.park()
}

// drop forgets a scanner. If it is in a call, the rest is done after that.
func (all *scanners) drop(sc *scanner) {
	if !sc.closed {
		delete(all.byID, sc.id)
	}
	if sc.closed = true; !sc.busy {
		sc.adopt(nil)
		all.unlist(sc)
		all.memory.Add(-sc.charged)
		sc.park()
	}
}

func (all *scanners) close(id int32) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	sc := all.byID[id]
	if sc == nil {
		return errUnknownScanner
	}
	all.drop(sc)
	return nil
}

// orphan keeps the scanners of a client that has gone, in case it comes back, but as the
// first to be dropped.
func (all *scanners) orphan(owner *session) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for sc := range owner.own {
		if sc.adopt(nil); sc.livePlace != nil {
			all.park(sc)
		}
		all.resting.MoveToFront(sc.place)
	}
}

func (all *scanners) sweep() {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, sc := range all.byID {
		switch idle := time.Since(sc.used); {
		case sc.busy:
		case idle > all.idle:
			all.drop(sc)
		case idle > parkAfter && sc.livePlace != nil:
			all.park(sc)
		}
	}
}

func (all *scanners) closeAll() {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, sc := range all.byID {
		all.drop(sc)
	}
}

func (all *scanners) count() int {
	all.mu.Lock()
	defer all.mu.Unlock()
	return len(all.byID)
}

func (all *scanners) anyOf(owner *session) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	return len(owner.own) > 0
}
