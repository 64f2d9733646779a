// Package rawsock reads and writes TCP sockets without telling Go's scheduler.
//
// An ordinary system call wakes the runtime's monitor thread, which then polls every 20 µs
// in case the call blocks. A process that often goes idle, as a client does between replies,
// spends a sixth of its CPU on that. A socket's calls never block, so they need no monitor.
//
// This is only for Linux, and not under the race detector, which learns from the ordinary
// calls that a write comes before the read that sees it.
package rawsock
