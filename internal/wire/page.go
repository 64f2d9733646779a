package wire

import (
	"time"
)

// A Page is the reply to a scan request. Its rows point into the Reply.
type Page struct {
	Pieces []Piece
	// Scanner is set if the reply names the scanner.
	Scanner *uint64
	// ScanDone means that the whole scan is over, and RegionDone that this
	// region is. Either way the server has closed the scanner, except that one
	// before 1.4 waits to be told at a region's end.
	ScanDone, RegionDone bool
	// ReadPoint is set in a scanner's first reply from 1.4 on.
	ReadPoint bool
	// Lease is the scanner's, if the reply gives it.
	Lease time.Duration
	// Cursor is the last key examined, if a heartbeat gives it.
	Cursor string
}

// A Piece is all or part of a row. It has at least one cell.
type Piece struct {
	RawRow
	// Partial means that the next piece may belong to the same row.
	Partial bool
}

var errPageShape = Malformed("a scan reply's results do not match its cell block")

// Decode replaces the page with the one in a reply, reusing its memory.
func (p *Page) Decode(r *Reply) error {
	*p = Page{Pieces: p.Pieces[:0]}
	var (
		cells               = r.Cells
		flags               int
		regionKnown, beaten bool
	)
	f := fields{rest: r.Body}
	for f.next() {
		var err error
		switch f.tag >> 3 {
		case 1:
			err = f.each(func(count uint64) (err error) {
				var piece Piece
				if piece.RawRow, cells, err = cutRow(cells, count); err == nil && count == 0 {
					return errPageShape
				}
				p.Pieces = append(p.Pieces, piece)
				return err
			})
		case 2:
			p.Scanner = new(f.value)
		case 3:
			p.ScanDone = f.value == 0
		case 4:
			p.Lease = time.Duration(uint32(f.value)) * time.Millisecond
		case 5: // inline results, which a server sends only to a client with no codec
			err = errPageShape
		case 7:
			err = f.each(func(partial uint64) error {
				if flags == len(p.Pieces) {
					return errPageShape
				}
				p.Pieces[flags].Partial = partial != 0
				flags++
				return nil
			})
		case 8:
			regionKnown, p.RegionDone = true, f.value == 0
		case 9:
			beaten = f.value != 0
		case 11:
			p.ReadPoint = true
		case 12:
			if cursor := (fields{rest: f.bytes}); cursor.next() {
				p.Cursor = string(cursor.bytes)
			}
		}
		if err != nil {
			return err
		}
	}
	switch {
	case f.err != nil:
		return f.err
	case len(cells) > 0 || flags != len(p.Pieces):
		return errPageShape
	case !regionKnown && !p.ScanDone && !beaten && len(p.Pieces) == 0:
		// A scanner that is already closed answers like this. Taking it for
		// the end of the region would lose rows.
		return Malformed("a scan reply has no rows and no flags")
	}
	return nil
}
