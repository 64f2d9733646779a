package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"iter"
	"strconv"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bytetext"
)

// A rowView is the flags that say how much of each cell to show.
type rowView struct {
	timestamps bool
	versions   int
}

func (v *rowView) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&v.timestamps, "timestamps", false, "show each cell's timestamp")
	cmd.Flags().IntVar(&v.versions, "versions", 1, "show up to `N` versions of each column, with their timestamps")
}

func (v *rowView) stamped() bool { return v.timestamps || v.versions > 1 }

func (v *rowView) header() []string {
	if v.stamped() {
		return []string{"key", "column", "timestamp", "value"}
	}
	return []string{"key", "column", "value"}
}

// A rowPrinter prints rows: a line for each cell in a table or CSV, and an object
// for each row in JSON.
type rowPrinter struct {
	*printer
	stamped bool
	json    []byte
	text    []byte
}

func (a *app) printRow(row hbase.Row, view rowView) error {
	p := rowPrinter{printer: a.newSinglePrinter(view.header()...), stamped: view.stamped()}
	p.print(row)
	return p.finish(nil)
}

// flushEvery is half the longest that a row waits in a buffer for others.
const flushEvery = 50 * time.Millisecond

// printRows prints rows as they come. If the reader of the output leaves, it ends
// the context that it gave to read, even while no row is coming.
func (a *app) printRows(ctx context.Context, read func(context.Context) iter.Seq2[hbase.Row, error], view rowView) error {
	p := rowPrinter{printer: a.newPrinter(view.header()...), stamped: view.stamped()}
	var (
		mu      sync.Mutex
		flusher sync.WaitGroup
	)
	ctx, cancel := context.WithCancelCause(ctx)
	flusher.Go(func() {
		// Only what has waited a whole tick is sent, so a short table is aligned as one.
		seen, sent := 0, 0
		for tick := time.Tick(flushEvery); ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case <-tick:
				mu.Lock()
				if seen > sent {
					_, sent = p.flush(), p.count // its error sticks
				}
				if seen = p.count; errors.Is(p.err(), errReaderGone) || readerGone(a.stdout) {
					cancel(errReaderGone)
				}
				mu.Unlock()
			}
		}
	})
	var failure error
	for row, err := range read(ctx) {
		// A page can take a slow terminal a long time, so an interrupt cannot wait for its end.
		if failure = cmp.Or(err, ctx.Err()); failure == nil {
			mu.Lock()
			p.print(row)
			failure = p.err()
			mu.Unlock()
		}
		if failure != nil {
			break
		}
	}
	cancel(nil)
	if flusher.Wait(); errors.Is(context.Cause(ctx), errReaderGone) {
		return errReaderGone
	}
	return p.finish(failure)
}

func (p *rowPrinter) print(row hbase.Row) {
	if p.isJSON() {
		p.json = p.appendJSON(p.json[:0], row)
		p.value(p.json)
		return
	}
	key := bytetext.Escape(row.Key)
	for _, c := range row.Cells {
		p.text = bytetext.AppendBytes(p.text[:0], c.Value)
		if column := bytetext.Escape(c.Column()); p.stamped {
			p.record(key, column, strconv.FormatInt(c.Timestamp, 10), string(p.text))
		} else {
			p.record(key, column, string(p.text))
		}
	}
}

// appendJSON writes the row itself, since encoding/json would reorder its
// columns and take several times as long as the scan.
func (p *rowPrinter) appendJSON(b []byte, row hbase.Row) []byte {
	b = p.appendString(append(b, `{"key":`...), bytetext.Append(p.text[:0], row.Key))
	b = append(b, `,"cells":{`...)
	sameColumn := func(i, j int) bool {
		return i >= 0 && j < len(row.Cells) &&
			row.Cells[i].Qualifier == row.Cells[j].Qualifier && row.Cells[i].Family == row.Cells[j].Family
	}
	for i, c := range row.Cells {
		if i > 0 {
			b = append(b, ',')
		}
		if !sameColumn(i-1, i) {
			column := bytetext.Append(append(bytetext.Append(p.text[:0], c.Family), ':'), c.Qualifier)
			if b = append(p.appendString(b, column), ':'); p.stamped {
				b = append(b, '[')
			}
		}
		if p.stamped {
			b = append(strconv.AppendInt(append(b, `{"timestamp":`...), c.Timestamp, 10), `,"value":`...)
		}
		if b = p.appendString(b, bytetext.AppendBytes(p.text[:0], c.Value)); p.stamped {
			if b = append(b, '}'); !sameColumn(i, i+1) {
				b = append(b, ']')
			}
		}
	}
	return append(b, "}}"...)
}

// appendString quotes escaped text, in which only two characters are special to
// JSON, and keeps its memory for the next.
func (p *rowPrinter) appendString(b, text []byte) []byte {
	p.text, b = text, append(b, '"')
	if bytes.IndexByte(text, '"') < 0 && bytes.IndexByte(text, '\\') < 0 {
		return append(append(b, text...), '"')
	}
	for _, c := range text {
		if c == '"' || c == '\\' {
			b = append(b, '\\')
		}
		b = append(b, c)
	}
	return append(b, '"')
}
