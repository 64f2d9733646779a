package doctor

import (
	"cmp"
	"context"
	"fmt"

	"github.com/remora-hbase/remora/internal/plural"
)

// examineThrift checks what can be seen from outside the Thrift servers.
func (e *exam) examineThrift() {
	good := e.anyOf("thrift", e.resolveSeeds(e.cfg.Thrift.Servers), e.askThrift)
	if len(good) == 0 {
		return
	}
	cfg := e.cfg
	cfg.Thrift.Servers, e.cfg.TablePrefix = good, "" // this client adds the prefix itself
	read := func(ctx context.Context, table string) Finding {
		var (
			names []string
			err   error
		)
		if e.client == nil {
			err = e.connect(ctx, cfg)
		}
		if err == nil && table == "" {
			names, err = e.client.Transport().ListTables(ctx)
		}
		if table = cmp.Or(append(names, table)...); err != nil {
			return failed(err.Error(), "read the Thrift server's log: it answered a moment ago.")
		} else if table == "" {
			return passed("there is no table to read")
		}
		f := e.read(ctx, table)
		f.Target = table
		return f
	}
	for _, table := range append([]string{""}, e.Tables...)[min(len(e.Tables), 1):] {
		e.step("read", table, func(ctx context.Context) Finding { return read(ctx, table) })
	}
}

func (e *exam) askThrift(ctx context.Context, addr string) Finding {
	if f := e.reachSeed(ctx, addr, "a Thrift server, usually on port 9090"); f.Verdict == Failed {
		return f
	}
	cfg := e.cfg
	cfg.Thrift.Servers, cfg.Attempts = []string{addr}, 1
	client, err := e.Connect(ctx, cfg)
	if err == nil {
		defer client.Close()
		var names []string
		if names, err = client.Transport().ListTables(ctx); err == nil {
			return passed("it lists " + plural.Of(len(names), "table"))
		}
	}
	want := map[bool]portKind{false: thriftPort, true: framedThriftPort}[cfg.Thrift.Framed]
	return cmp.Or(e.wrongPort(addr, want, err), failed(cause(err), fmt.Sprintf(
		"check that the server runs Thrift %d, that framed and compact are set as it has them, and that it can reach its cluster.", cfg.Thrift.API)))
}
