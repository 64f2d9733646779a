// Package bulk is what a writer shares with the transports that carry its batches, and
// with package sizing.
package bulk

import (
	"context"
	"sync/atomic"
	"time"
)

// A bulk request holds at most this many mutations, and bytes of cells unless it has
// only one. HBase warns of a request with more than 5,000 rows.
const (
	Rows  = 4096
	Bytes = 4 << 20
)

// The defaults and limits of writer.Config.
const (
	DefaultMaxRows = 100_000
	DefaultMaxAge  = time.Second
	MaxBufferSize  = 1<<31 - 1
)

// DefaultMaxMemory returns the default of writer.Config.MaxMemory for a buffer size.
func DefaultMaxMemory(bufferSize int) int { return max(8*bufferSize, 16<<20) }

// A Tally marks calls to MutateMany that are already batches. Each goes in as few
// requests as it can, apart from other calls, and is counted here.
type Tally struct {
	// Requests counts requests, and Retries the mutations that were sent again.
	Requests, Retries atomic.Int64
}

type key struct{}

// With returns a context whose calls are marked.
func With(ctx context.Context, t *Tally) context.Context { return context.WithValue(ctx, key{}, t) }

// Of returns a context's mark, or nil.
func Of(ctx context.Context) *Tally {
	t, _ := ctx.Value(key{}).(*Tally)
	return t
}
