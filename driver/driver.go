// Package driver is the seam between Remora's API and the protocols that carry
// it. Programs have no need to import it, and its interfaces gain methods
// between releases.
package driver

import (
	"context"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/telemetry"
)

// A Transport carries calls to a cluster. It is safe for concurrent use.
//
// Each call is bounded by its context's deadline or, without one, by the
// transport's timeout, and retries within that. Failures are *hbase.OpError.
// No argument is read after its call has returned.
type Transport interface {
	// Get returns a row, which has no cells if it was not found.
	Get(ctx context.Context, table string, get hbase.Get) (hbase.Row, error)
	// GetMany answers gets[i] with rows[i] and errs[i].
	GetMany(ctx context.Context, table string, gets []hbase.Get) (rows []hbase.Row, errs []error)
	// Exists reports whether Get would find any cell.
	Exists(ctx context.Context, table string, get hbase.Get) (bool, error)
	// Mutate applies one mutation. An increment or append returns its new values.
	Mutate(ctx context.Context, table string, m *hbase.Mutation) (hbase.Row, error)
	// Atomic applies mutations of one row all or none, unless there is a condition
	// and it does not hold.
	Atomic(ctx context.Context, table string, c *hbase.Condition, ms []*hbase.Mutation) (row hbase.Row, applied bool, err error)
	// MutateMany applies mutations in any order, and answers each.
	MutateMany(ctx context.Context, table string, ms []*hbase.Mutation) []hbase.Result
	// Scan returns a cursor. It does no I/O.
	Scan(table string, scan hbase.Scan) (Cursor, error)

	// ServerOf names the server that last held a key, or "" if that is not known. It
	// does no I/O.
	ServerOf(table, key string) string
	// ClusterID returns what tells the cluster from any other.
	ClusterID(ctx context.Context) (string, error)
	// Warm prepares for calls to tables, as remora.Client.Warm says.
	Warm(ctx context.Context, tables []string) error

	// State returns a snapshot. It does no I/O.
	State() telemetry.State

	Admin

	// WithDeadline gives a context that has no deadline the transport's timeout,
	// so that a call of several steps has one deadline.
	WithDeadline(ctx context.Context) (context.Context, context.CancelFunc)

	// Close fails the calls in progress and returns once the transport's
	// goroutines and sockets are gone.
	Close()
}

// A Cursor yields the rows of a scan, each exactly once. It is for one
// goroutine at a time.
type Cursor interface {
	// Next returns the next row, or io.EOF after the last. After any other
	// error it may be called again, and goes on from the same place.
	Next(ctx context.Context) (hbase.Row, error)
	// Lend lets each row, its strings included, be valid only until the next call of
	// Next or Close, which can spare its copy. It comes before the first.
	Lend()
	// Close releases what the scan holds on the server, without waiting.
	Close()
}
