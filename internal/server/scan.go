package server

import (
	"cmp"
	"math/rand/v2"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/store"
)

const (
	// maxReplySize is HBase's default hbase.server.scanner.max.result.size.
	maxReplySize = 100 << 20
	// heartbeatRows is how many rows one request examines before it lets others
	// have the cluster's lock.
	heartbeatRows = 10_000
)

// A scanner reads a copy of its table, so it does not see later writes.
type scanner struct {
	id      uint64
	region  *region
	opening int64
	request *pb.Scan
	filter  *store.Filter
	rows    *store.Scanner
	lease   *time.Timer
	seq     uint64

	// held is the part of a row that has not been sent, and more says whether any
	// row follows it.
	held []store.Cell
	more bool
}

func (p *process) closeScanner(s *scanner) {
	s.lease.Stop()
	delete(p.scanners, s.id)
}

func (c *call) openScanner(m *pb.ScanRequest) (*scanner, error) {
	r, err := c.served(m.GetRegion())
	if err != nil {
		return nil, err
	}
	scan := cmp.Or(m.GetScan(), &pb.Scan{})
	q, err := c.query(r.table, scan, scan.GetReversed(), scan.StoreLimit, scan.LoadColumnFamiliesOnDemand)
	if err != nil {
		return nil, err
	}
	if scan.GetBatchSize() > 0 && q.Filter.JudgesRows() {
		return nil, throw("filter.IncompatibleFilterException", "a batch size cannot go with a filter that judges whole rows")
	}
	q.Start, q.Stop, q.IncludeStart = string(scan.GetStartRow()), string(scan.GetStopRow()), scan.GetIncludeStartRow()
	// A client that does not know the flag means one row by equal bounds.
	q.IncludeStop = scan.GetIncludeStopRow() || scan.IncludeStopRow == nil && q.Start == q.Stop
	r.clamp(&q)

	s := &scanner{
		id: rand.Uint64() >> 1, region: r, opening: r.opening, request: scan, filter: q.Filter, rows: r.table.cells.Clone().Scan(q), more: true,
	}
	p, cluster := c.node.process, c.Cluster
	s.lease = time.AfterFunc(c.cfg.ScannerLease, func() {
		cluster.mu.Lock()
		defer cluster.mu.Unlock()
		p.closeScanner(s)
	})
	p.scanners[s.id] = s
	return s, nil
}

// clamp keeps a query within the region.
func (r *region) clamp(q *store.Query) {
	low, high, includeLow, includeHigh := &q.Start, &q.Stop, &q.IncludeStart, &q.IncludeStop
	if q.Reverse {
		low, high, includeLow, includeHigh = high, low, includeHigh, includeLow
	}
	if *low < r.start {
		*low, *includeLow = r.start, true
	}
	if r.end != "" && (*high == "" || *high >= r.end) {
		*high, *includeHigh = r.end, false
	}
}

func (c *call) findScanner(m *pb.ScanRequest) (*scanner, error) {
	s := c.node.scanners[m.GetScannerId()]
	switch {
	case s == nil:
		return nil, throw("UnknownScannerException", "Unknown scanner '%d'. Its lease may have expired.", m.GetScannerId())
	case s.region.server != c.node || s.region.opening != s.opening:
		c.node.closeScanner(s)
		return nil, throw("NotServingRegionException", "Region %s has closed since the scanner was opened", s.region.encoded)
	case m.NextCallSeq != nil && m.GetNextCallSeq() != s.seq:
		return nil, throw("exceptions.OutOfOrderScannerNextException", "Expected nextCallSeq: %d But got %d", s.seq, m.GetNextCallSeq())
	}
	return s, nil
}

func (c *call) scan(m *pb.ScanRequest) (proto.Message, error) {
	find := c.findScanner
	switch {
	case m.GetTrackScanMetrics():
		return nil, lacks("scan metrics")
	case m.ScannerId == nil:
		find = c.openScanner
	case m.GetCloseScanner() && c.node.scanners[m.GetScannerId()] == nil:
		return nil, nil
	}
	s, err := find(m)
	if err != nil {
		return nil, err
	}
	if s.lease.Reset(c.cfg.ScannerLease); m.NextCallSeq != nil {
		s.seq++
	}
	reply := &pb.ScanResponse{ScannerId: &s.id, Ttl: new(uint32(c.cfg.ScannerLease.Milliseconds()))}
	if m.ScannerId == nil {
		reply.MvccReadPoint = new(uint64(0)) // which to a client means none
	}
	if m.GetRenew() {
		return reply, nil
	}
	limitReached := c.fill(s, m, reply)
	sent, inRegion := len(reply.GetCellsPerResult())+len(reply.GetResults()), s.more || len(s.held) > 0
	reply.MoreResults, reply.MoreResultsInRegion = new(!limitReached && (sent > 0 || !s.rows.FilterDone())), &inRegion
	if err = s.filter.Err(); err != nil || !inRegion || !reply.GetMoreResults() || m.GetCloseScanner() {
		c.node.closeScanner(s)
	}
	return reply, err
}

// fill adds results to a reply, and reports whether they reached the scan's limit.
func (c *call) fill(s *scanner, m *pb.ScanRequest, reply *pb.ScanResponse) (limitReached bool) {
	results, rows := m.GetNumberOfRows(), m.GetLimitOfRows()
	if m.NumberOfRows == nil && !m.GetCloseScanner() {
		results = 1
	}
	room := int(min(cmp.Or(s.request.GetMaxResultSize(), maxReplySize), maxReplySize))
	mayCut := m.GetClientHandlesPartials() && !s.filter.JudgesRows()
	for examined := 0; results > 0 && room > 0 && (s.more || len(s.held) > 0); {
		if len(s.held) == 0 {
			if examined++; examined > heartbeatRows && m.GetClientHandlesHeartbeats() {
				if reply.HeartbeatMessage = new(true); s.request.GetNeedCursorResult() {
					reply.Cursor = &pb.Cursor{Row: []byte(s.rows.Row())}
				}
				break
			}
			s.held, s.more = s.rows.Next()
			continue
		}
		n := 0
		for batch := int(s.request.GetBatchSize()); n < len(s.held) && (room > 0 || !mayCut) && (n < batch || batch == 0); n++ {
			room -= sizeOf(&s.held[n])
		}
		result, partial := c.result(s.held[:n]), n < len(s.held)
		if s.held, results = s.held[n:], results-1; c.blocks {
			reply.CellsPerResult, reply.PartialFlagPerResult = append(reply.CellsPerResult, uint32(n)), append(reply.PartialFlagPerResult, partial)
		} else {
			result.Partial, reply.Results = &partial, append(reply.Results, result)
		}
		if !partial {
			s.region.reads++
		}
		if !partial && rows > 0 {
			if rows--; rows == 0 {
				return true
			}
		}
	}
	return false
}
