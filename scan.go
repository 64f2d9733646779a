package remora

import (
	"cmp"
	"context"
	"io"
	"iter"

	"github.com/remora-hbase/remora/hbase"
)

// Scan returns the rows of a range, each whole and exactly once, however regions
// move and servers fail meanwhile. It is not a snapshot: a row written during
// the scan may or may not be seen.
//
// An error is yielded at most once, and last. Leaving the loop releases the
// scanner. Each loop over the sequence is a new scan.
//
// The context's deadline covers the whole scan. Without one, [Config.Timeout]
// bounds each wait for the server, and time spent in the loop does not count.
func (t *Table) Scan(ctx context.Context, scan hbase.Scan) iter.Seq2[hbase.Row, error] {
	return func(yield func(hbase.Row, error) bool) { t.scan(ctx, scan, false, yield) }
}

func (t *Table) scan(ctx context.Context, scan hbase.Scan, borrow bool, yield func(hbase.Row, error) bool) {
	rows, err := t.transport.Scan(t.name, scan)
	if err != nil {
		yield(hbase.Row{}, err)
		return
	}
	defer rows.Close()
	if borrow {
		rows.Lend()
	}
	for {
		row, err := rows.Next(ctx)
		// A failure can wrap io.EOF, so only the bare value is the end.
		if err == io.EOF || !yield(row, err) || err != nil { //nolint:errorlint // see above
			return
		}
	}
}

// countParallel is how many regions Count reads at once, unless the scan says.
const countParallel = 8

// Count returns the number of rows that a scan would yield. It reads regions in
// parallel, fetches no values, and leaves the servers' block caches as they were.
func (t *Table) Count(ctx context.Context, scan hbase.Scan) (rows int64, _ error) {
	scan.KeysOnly, scan.NoCache, scan.Parallel = true, true, cmp.Or(scan.Parallel, countParallel)
	for _, err := range t.Scan(ctx, scan) {
		if err != nil {
			return 0, err
		}
		rows++
	}
	return rows, nil
}
