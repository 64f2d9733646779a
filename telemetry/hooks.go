// Package telemetry is what a client tells of itself: hooks that follow its calls, and
// a snapshot of its state. Package otelremora connects both to OpenTelemetry.
//
// No value is ever passed to a hook, and a row key only if [Hooks.RowKeys] is set. The
// text of an error can quote either, so record [ErrorType] in its place.
package telemetry

import (
	"context"
	"time"
)

// Hooks are called as a client works. Any can be nil, and then costs nothing. They run
// on many goroutines at once, and must neither block nor call the client.
type Hooks struct {
	// Operation is called as an operation begins. The operation runs under the context
	// that it returns, and calls end once, when it is over.
	Operation func(ctx context.Context, op Operation) (_ context.Context, end func(Outcome))
	// Retry is called with an operation's context, before it pauses to try again.
	Retry func(ctx context.Context, r Retry)
	// Request is called when a request to a server has been answered or given up. One
	// request can carry several operations.
	Request func(Request)
	// Dial is called when a connection to a server has opened, or has failed to.
	Dial func(Dial)
	// Trace returns the headers to send with an operation's requests, such as
	// traceparent. A merged request has those of one of its operations.
	Trace func(ctx context.Context) map[string]string
	// Open is called once a client has connected, and closed once it has closed. In
	// between, any goroutine can call state.
	Open func(state func() State) (closed func())

	// RowKeys sets Operation.Key.
	RowKeys bool
}

// An Operation is one call to the cluster, with all its retries, or a whole scan.
type Operation struct {
	// Name is "get", "put", "scan", "create_table" and so on.
	Name string
	// Table is empty if the operation is not on one table.
	Table string
	// Batch is the number of rows in a "get_many" or a "batch".
	Batch int
	// Key is the operation's one row, or where a scan starts.
	Key string
}

// An Outcome is how an Operation ended. A row that is not found is no failure, nor is
// a condition that does not hold.
type Outcome struct {
	// Rows is the number that a read returned.
	Rows int
	// Err is the failure or, in a batch, the first of Failed.
	Err    error
	Failed int
}

// A Retry is a failed attempt that another will follow.
type Retry struct {
	// Attempt counts from 1.
	Attempt int
	Server  string
	Err     error
}

// A Request is one exchange with a server.
type Request struct {
	// Method is HBase's name, such as "Multi".
	Server, Method string
	Duration       time.Duration
	// Sent and Received count bytes, before compression and encryption.
	Sent, Received int
	// Err is the failure of the whole request, and not of an action in it.
	Err error
}

// A Dial is the opening of one connection, with its TLS handshake and its login.
type Dial struct {
	Server   string
	Duration time.Duration
	Err      error
}
