package driver

import (
	"context"
	"sync/atomic"
)

// A bulk request holds at most this many mutations, and bytes of cells unless it has
// only one. HBase warns of a request with more than 5,000 rows.
const (
	BulkRows  = 4096
	BulkBytes = 4 << 20
)

// A Bulk marks calls to MutateMany that are already batches. Each goes in as few
// requests as it can, apart from other calls, and is counted here.
type Bulk struct {
	// Requests counts requests, and Retries the mutations that were sent again.
	Requests, Retries atomic.Int64
}

type bulkKey struct{}

// WithBulk returns a context whose calls are marked.
func WithBulk(ctx context.Context, b *Bulk) context.Context {
	return context.WithValue(ctx, bulkKey{}, b)
}

// BulkOf returns a context's mark, or nil.
func BulkOf(ctx context.Context) *Bulk {
	b, _ := ctx.Value(bulkKey{}).(*Bulk)
	return b
}
