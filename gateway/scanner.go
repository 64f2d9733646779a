package gateway

import (
	"cmp"
	"container/list"
	"context"
	"io"
	"time"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/thriftwire"
	"github.com/remora-hbase/remora/internal/wire"
)

// A scanner is a scan that outlives each call. It needs only its position, so its cursor,
// which holds pages and a place on a region server, can be closed between calls.
type scanner struct {
	table string
	position
	cursor driver.Cursor
	begun  bool

	// The rest is under the lock of the scanners.
	id           int32
	owner        *session
	used         time.Time
	busy, closed bool
	// charged is its share of the gateway's memory, of which request is fixed.
	charged, request int
	place, livePlace *list.Element
}

// A position is what remains of a scan.
type position struct {
	thriftwire.Scan
	// rest is the cells still to give of a row that CellsPerRow has cut.
	rest hbase.Row
	done bool
}

// newScanner checks a scan.
func (s *session) newScanner(table string, scan thriftwire.Scan) (*scanner, error) {
	sc := &scanner{table: table, Scan: scan}
	// A range that runs backwards is empty, as on the stock server.
	if sc.done = scan.Start != "" && scan.Stop != "" && scan.Start != scan.Stop && (scan.Start > scan.Stop) != scan.Reverse; sc.done {
		scan.Stop = ""
	}
	cursor, err := s.client.Transport().Scan(table, scan.Scan)
	if err == nil {
		cursor.Close()
	}
	return sc, err
}

func (sc *scanner) park() {
	if sc.cursor != nil {
		sc.cursor.Close()
		sc.cursor = nil
	}
}

// page returns n results, or fewer only at the end, which is how many programs find that.
// If it fails, the scanner stays where it was.
func (s *session) page(sc *scanner, n int) (rows []hbase.Row, err error) {
	if n < 0 {
		return nil, wire.Invalid("the number of rows is negative")
	}
	ctx, done := s.whileConnected()
	defer done()
	before, scan := sc.position, sc.Scan.Scan
	// Many scans are left after one page, so the first reads no further. A filter might
	// count rows, and must not start again.
	brief := !sc.begun && sc.Filter == nil && (scan.Limit == 0 || n < scan.Limit)
	if brief {
		scan.Limit = n
	}
	rows = make([]hbase.Row, 0, min(n, 1024))
	for size := 0; len(rows) < n && err == nil; {
		if len(sc.rest.Cells) == 0 {
			if err = sc.advance(ctx, s.client.Transport(), scan); err != nil || len(sc.rest.Cells) == 0 {
				break
			}
		}
		row := sc.rest
		if sc.CellsPerRow > 0 {
			row.Cells = row.Cells[:min(len(row.Cells), sc.CellsPerRow)]
		}
		if rows, sc.rest.Cells = append(rows, row), sc.rest.Cells[len(row.Cells):]; len(sc.rest.Cells) == 0 {
			sc.rest = hbase.Row{}
		}
		if size += thriftwire.Size(row); size > uncharged {
			size, err = 0, s.charge(replyCopies*size)
		}
	}
	if err != nil {
		sc.position, rows = before, nil
	}
	if sc.begun = sc.begun || n > 0; err != nil || brief || sc.done {
		sc.park()
	}
	return rows, err
}

// advance reads the next row into rest, unless the scan is over. A new cursor reads scan.
func (sc *scanner) advance(ctx context.Context, t driver.Transport, scan hbase.Scan) (err error) {
	if sc.done {
		return nil
	}
	if sc.cursor == nil {
		if sc.cursor, err = t.Scan(sc.table, scan); err != nil {
			return err
		}
	}
	switch sc.rest, err = sc.cursor.Next(ctx); err {
	case io.EOF: //nolint:errorlint // a failure can wrap it
		sc.done, err = true, nil
	case nil:
		sc.Start, sc.ExcludeStart = sc.rest.Key, true
		sc.done, sc.Limit = sc.Limit == 1, max(sc.Limit-1, 0)
	}
	return err
}

// An encoder makes the reply for a page that a scanner has just read.
type encoder func([]hbase.Row, *scanner) reply

// firstPage reads one page of a scan, and leaves nothing open.
func (s *session) firstPage(table string, scan thriftwire.Scan, n int, encode encoder) (reply, error) {
	scan.Limit = max(min(n, cmp.Or(scan.Limit, n)), 0)
	sc, err := s.newScanner(table, scan)
	if err != nil {
		return nil, err
	}
	defer sc.park()
	rows, err := s.page(sc, n)
	return encode(rows, sc), err
}
