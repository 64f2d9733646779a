package wire

import (
	"math"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
)

// A ScanSpec is the encoded part of a scan that is the same in every region.
type ScanSpec []byte

// Selection returns what a scan selects of each row, as a Get with no key.
func Selection(s *hbase.Scan) hbase.Get {
	selection := hbase.Get{
		Columns: s.Columns, Versions: s.Versions, TimeRange: s.TimeRange, FamilyTimeRanges: s.FamilyTimeRanges,
		Filter: s.Filter, CellOffset: s.CellOffset, CellLimit: s.CellLimit,
		NoCache: s.NoCache, Attributes: s.Attributes, Priority: s.Priority,
	}
	switch {
	case !s.KeysOnly:
	case s.Filter == nil && s.CellOffset == 0:
		selection.Filter = filter.And(filter.FirstKeyOnlyFilter{}, filter.KeyOnly())
	case s.Filter == nil:
		selection.Filter = filter.KeyOnly()
	default: // it may need every cell to judge a row
		selection.Filter = filter.List{Filters: []filter.Filter{s.Filter, filter.KeyOnly()}}
	}
	return selection
}

// NewScanSpec encodes what s selects, and its direction. A reply is cut once it
// passes pageSize bytes.
func NewScanSpec(s *hbase.Scan, pageSize int) (ScanSpec, error) {
	selection := Selection(s)
	b, err := scanFields.append(nil, &selection, s.Reverse)
	if s.Progress != nil {
		b = appendBool(b, 24, true)
	}
	if s.Reverse {
		// Loading families on demand, the default, throws in a reverse scan.
		b = appendBool(b, 13, false)
	}
	return appendBool(appendVarint(b, 10, uint64(pageSize)), 15, s.Reverse), err
}

// A Fetch says how much one scan request asks for.
type Fetch struct {
	// Results caps the rows and pieces of rows in the reply.
	Results int
	// Limit, unless zero, is the number of rows that ends the whole scan.
	Limit int
	// Once asks for whole rows, with no heartbeat, and closes the scanner.
	Once bool
	// Short says that the scanner will read too little to gain by a stream to each file.
	Short bool
	// Priority is the request's.
	Priority int
}

// OpenScanner returns the request that opens a scanner and fetches its first rows.
func OpenScanner(region []byte, spec ScanSpec, from, to Bound, f Fetch) *Request {
	scan := append(make([]byte, 0, len(spec)+len(from.Key)+len(to.Key)+16), spec...)
	scan = appendBytes(appendBytes(scan, 3, from.Key), 4, to.Key)
	// The stop flag is always sent: without it, start == stop means one row.
	scan = appendBool(appendBool(scan, 21, from.Inclusive || from.Key == ""), 22, to.Inclusive && to.Key != "")
	if f.Once || f.Short {
		// By default the server ends its first reply after four blocks, in
		// order to switch to streaming reads.
		scan = appendVarint(scan, 23, uint64(pb.Scan_PREAD))
	}
	b := make([]byte, 0, len(region)+len(scan)+32)
	return f.request(appendBytes(appendBytes(b, 1, region), 2, scan))
}

// NextPage returns the request for an open scanner's next rows. seq counts
// these from zero, so that the server notices a lost reply.
func NextPage(scanner, seq uint64, f Fetch) *Request {
	return f.request(appendVarint(appendVarint(make([]byte, 0, 40), 3, scanner), 6, seq))
}

// RenewScanner returns the request that extends a scanner's lease. It has no
// sequence number, so it does not disturb those of the pages.
func RenewScanner(scanner uint64) *Request {
	return Fetch{}.request(appendBool(appendVarint(nil, 3, scanner), 10, true))
}

// CloseScanner returns the request that closes a scanner.
func CloseScanner(scanner uint64) *Request {
	return Fetch{Once: true}.request(appendVarint(nil, 3, scanner))
}

func (f Fetch) request(b []byte) *Request {
	b = appendVarint(b, 4, uint64(min(f.Results, math.MaxInt32)))
	if f.Once {
		b = appendBool(b, 5, true)
	} else {
		b = appendBool(appendBool(b, 7, true), 8, true)
	}
	if 0 < f.Limit && f.Limit <= math.MaxInt32 {
		b = appendVarint(b, 11, uint64(f.Limit))
	}
	return &Request{Method: "Scan", Param: b, Priority: f.Priority}
}
