// Package cursor turns a driver.Cursor into the body of an iterator.
package cursor

import (
	"context"
	"io"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
)

// Drain yields a cursor's rows, up to its end or its first error, and closes it.
func Drain(ctx context.Context, c driver.Cursor, yield func(hbase.Row, error) bool) {
	defer c.Close()
	for {
		row, err := c.Next(ctx)
		// A failure can wrap io.EOF, so only the bare value is the end.
		if err == io.EOF || !yield(row, err) || err != nil { //nolint:errorlint // see above
			return
		}
	}
}
