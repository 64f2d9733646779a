// Command remora reads, writes and administers Apache HBase.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/remora-hbase/remora/internal/cli"
)

func main() {
	// A closed pipe must fail the write rather than kill the process, so that
	// "remora scan | head" releases its scanner.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second interrupt kills the process, even if it is stuck writing.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
