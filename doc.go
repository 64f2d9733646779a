// Package remora is a client for Apache HBase.
//
// [Connect] returns a [Client], which a program shares for its whole life.
// [Client.Table] gives a handle for reading and writing one table. Rows,
// requests and errors are described in package [hbase], and filters in package
// filter. Package typed maps structs to rows, writer buffers writes, admin
// administers the cluster, and remoratest runs one in memory.
//
// # Deadlines
//
// A call has one deadline: its context's or, without one, [Config.Timeout] from
// its start. That covers finding the region, dialling, queueing, every retry and
// the pauses between them. What cannot succeed fails at once.
//
// # Concurrency
//
// Use as many goroutines as the work needs. A lone call is sent at once. Calls
// that would otherwise queue for a server share a request, and each still has
// its own deadline and its own result.
//
// # Errors
//
// A failed call returns a [*hbase.OpError], which names the step, the server and
// the last real cause. Test it with errors.Is against the errors of package
// hbase and of package context. A failed write that may have been applied
// matches [hbase.ErrOutcomeUnknown].
package remora
