package salted

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
)

// maxOpening is how many buckets wait for their first page at once.
const maxOpening = 16

// Scan opens a scan in each bucket, and returns a cursor over all their rows in order.
func (t *transport) Scan(table string, scan hbase.Scan) (driver.Cursor, error) {
	if err := checkFilter("scan", table, scan.Filter); err != nil {
		return nil, err
	}
	m := &merge{salt: t.salt, reverse: scan.Reverse, limit: scan.Limit}
	if progress := scan.Progress; progress != nil {
		var mu sync.Mutex
		scan.Progress = func(p hbase.ScanProgress) {
			mu.Lock()
			defer mu.Unlock()
			p.Key = p.Key[min(1, len(p.Key)):]
			progress(p)
		}
	}
	for i := range t.salt.Buckets() {
		c, err := t.Transport.Scan(table, within(string([]byte{byte(i)}), scan))
		if err != nil {
			m.Close()
			return nil, err
		}
		m.buckets = append(m.buckets, &bucket{Cursor: c})
	}
	m.unread = slices.Clone(m.buckets)
	return m, nil
}

func within(bucket string, scan hbase.Scan) hbase.Scan {
	scan.Prefix, scan.Parallel = bucket+scan.Prefix, 0
	for _, bound := range []*string{&scan.Start, &scan.Stop} {
		if *bound != "" {
			*bound = bucket + *bound
		}
	}
	return scan
}

type merge struct {
	salt        Salt
	reverse     bool
	limit, rows int

	buckets []*bucket
	// Each bucket that has not ended is in heads, with the one whose row is next at
	// the end, or else in unread.
	heads, unread []*bucket
}

// A bucket is a cursor, and what it last gave.
type bucket struct {
	driver.Cursor
	row hbase.Row
	err error
}

func (m *merge) Next(ctx context.Context) (hbase.Row, error) {
	if m.limit > 0 && m.rows == m.limit {
		return hbase.Row{}, io.EOF
	}
	for len(m.unread) > 0 {
		if err := m.read(ctx); err != nil {
			return hbase.Row{}, err
		}
	}
	if len(m.heads) == 0 {
		return hbase.Row{}, io.EOF
	}
	first := m.heads[len(m.heads)-1]
	m.heads, m.unread, m.rows = m.heads[:len(m.heads)-1], append(m.unread, first), m.rows+1
	return first.row, nil
}

// read takes a row from some of the unread buckets. Those that fail stay unread.
func (m *merge) read(ctx context.Context) (failure error) {
	from := max(len(m.unread)-maxOpening, 0)
	turn := m.unread[from:]
	if b := turn[0]; len(turn) == 1 {
		b.row, b.err = b.Next(ctx)
	} else {
		var reading sync.WaitGroup
		for _, b := range turn {
			reading.Go(func() { b.row, b.err = b.Next(ctx) })
		}
		reading.Wait()
	}
	m.unread = m.unread[:from]
	for _, b := range turn {
		if b.err == nil {
			b.row.Key, b.err = m.salt.Strip(b.row.Key)
		}
		if b.err == nil {
			i, _ := slices.BinarySearchFunc(m.heads, b, m.later)
			m.heads = slices.Insert(m.heads, i, b)
		} else if b.err != io.EOF { //nolint:errorlint // only the bare value is the end
			m.unread, failure = append(m.unread, b), cmp.Or(failure, b.err)
		}
	}
	return failure
}

func (m *merge) later(a, b *bucket) int {
	if m.reverse {
		a, b = b, a
	}
	return strings.Compare(b.row.Key, a.row.Key)
}

// Lend is safe, since a bucket is not read again until its row has been passed on.
func (m *merge) Lend() {
	for _, b := range m.buckets {
		b.Lend()
	}
}

func (m *merge) Close() {
	for _, b := range m.buckets {
		b.Close()
	}
}
