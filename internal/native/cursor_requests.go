package native

import (
	"math"
	"time"

	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

// request sends the next request, waiting for whatever that needs.
func (c *cursor) request(b *retry.Budget, limit retry.Limit) error {
	if c.seeking != nil && c.t.offers(limit, reverseRanges) {
		c.spec = c.seeking
	}
	for c.seeking = nil; ; {
		if c.scanner == nil {
			location, err := c.table.Locate(b.Searching(limit), c.span.probe())
			if err != nil {
				return err
			}
			b.Found()
			if c.scanner, err = newScanner(location); err != nil {
				return err
			}
		}
		location := c.scanner.location
		if !location.Region.Server.Suspect() {
			return c.send(c.scanner, &c.span, limit, limit.Deadline)
		}
		if err := hold(limit, c.table, c.span.probe(), location); err != nil {
			return err
		}
		if location.Region.Server.Suspect() { // so the region has moved
			c.abandon()
		}
	}
}

// prefetch sends the next request if that needs no waiting, and looks after the
// scanner until the consumer comes back for the reply.
func (c *cursor) prefetch(limit retry.Limit) {
	if c.scanner == nil {
		c.scanner = c.cachedScanner(&c.span)
	}
	if c.scanner != nil {
		c.sendIfFree(c.scanner, &c.span, limit)
		c.readAhead(limit)
	}
}

// cachedScanner returns nil unless a span's first region is known and has room.
func (c *cursor) cachedScanner(keys *span) (s *scanner) {
	if location := c.table.Cached(keys.probe()); location != nil {
		s, _ = newScanner(location) // request will report a failure
	}
	return s
}

func (c *cursor) sendIfFree(s *scanner, keys *span, limit retry.Limit) {
	if s.pending == nil && !s.location.Region.Server.Suspect() {
		_ = c.send(s, keys, retry.Limit{Ctx: limit.Ctx}, limit.Deadline) // as above
	}
	if s.renewal == nil {
		c.t.renew(s, c.lease)
	}
}

// send opens the scanner at the beginning of the span, or asks for its next page.
//
// It does not ask for the read point of an earlier scanner, as the Java client
// does. Once that scanner is gone a flush can drop the versions which it could
// see, and a row overwritten since would vanish from the scan.
func (c *cursor) send(s *scanner, keys *span, turn retry.Limit, deadline time.Time) error {
	region := s.location.Region
	if err := region.Server.TakeTurn(turn); err != nil {
		return err
	}
	var req *wire.Request
	if s.id == nil {
		from, to := keys.Portable()
		s.short = c.smallRegions || c.left <= shortScan
		req = wire.OpenScanner(region.Specifier, c.spec, from, to, c.nextFetch(s))
	} else {
		req = wire.NextPage(*s.id, s.seq, c.nextFetch(s))
		s.seq++
	}
	req.Trace = c.t.pool.Trace(turn.Ctx)
	s.pending, s.deadline = region.Server.StartPage(req, deadline), deadline
	return nil
}

func (c *cursor) nextFetch(s *scanner) wire.Fetch {
	f := wire.Fetch{Results: min(c.pageRows, c.left), Limit: c.left, Short: s.short, Priority: c.priority}
	if c.pageRows < math.MaxInt32/pageGrowth {
		c.pageRows *= pageGrowth
	}
	return f
}
