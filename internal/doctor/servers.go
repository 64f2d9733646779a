package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/plural"
	"github.com/remora-hbase/remora/internal/skew"
)

func (e *exam) askMaster(ctx context.Context) (f Finding) {
	var err error
	if e.status, err = e.client.Transport().Status(ctx); err == nil {
		f = passed(fmt.Sprintf("HBase %s, with %s", e.status.Version, plural.Of(len(e.status.Servers), "region server")))
		if f.Target = e.status.Master; len(e.status.DeadServers) > 0 {
			f.Verdict, f.Fix = Warning, "restart the dead servers, unless they were retired."
			f.Detail += "; dead: " + some(e.status.DeadServers)
		}
		return f
	}
	op, _ := errors.AsType[*hbase.OpError](err)
	if op != nil && op.Server != "" && (op.Step == hbase.StepConnect || op.Step == hbase.StepRequest) {
		if f = e.reachAgain(op.Server, masterHostKey); f.Verdict != Failed {
			f = diagnoseLogin(err)
		}
		f.Target = op.Server
	}
	switch {
	case errors.Is(err, hbase.ErrAccessDenied):
		return warned(cause(err), "this user cannot ask for the cluster's status, so the clocks are not checked. Reads and writes do not need it.")
	case f.Verdict == "":
		f.Verdict, f.Detail, f.Fix = Failed, cause(err), "start a master, or read its log. Rows can be read and written without one, but no failed server is replaced."
	}
	return f
}

// checkServers dials each server that the master or meta names, and reads one of its regions.
func (e *exam) checkServers() {
	held := map[string][]hbase.Region{}
	for _, s := range e.status.Servers {
		held[s.Addr] = nil
	}
	for _, t := range e.tables {
		for _, r := range t.regions {
			if r.Server != "" && !t.idle {
				held[r.Server] = append(held[r.Server], r)
			}
		}
	}
	e.each("region server", slices.Sorted(maps.Keys(held)), func(ctx context.Context, addr string) Finding {
		f, regions := e.reachAdvertised(ctx, addr, regionServerHostKey), held[addr]
		if f.Verdict == Failed {
			return f
		} else if len(regions) == 0 {
			return passed("its port is open, and it holds no region to read")
		}
		_, err := e.client.Table(regions[0].Table).Exists(ctx, cmp.Or(regions[0].Start, "\x00"))
		// A refusal is an answer, and HBase 1 does not say in meta that a table is disabled.
		if err != nil && (errors.Is(err, hbase.ErrLoginRequired) || !errors.Is(err, hbase.ErrAccessDenied) && !errors.Is(err, hbase.ErrTableDisabled)) {
			if f = diagnoseLogin(err); f.Verdict == "" {
				f = e.diagnoseServer(addr, err)
			}
			return f
		}
		return passed("it answers, and holds " + plural.Of(len(regions), "region"))
	}, func(f Finding) { e.tell(f) })
}

// maxSkew is a writer's default limit.
const maxSkew = 5 * time.Second

// compareClocks measures the two servers whose clocks seem furthest ahead and behind.
func (e *exam) compareClocks(ctx context.Context) Finding {
	byReport := func(a, b hbase.ServerStatus) int { return a.Reported.Compare(b.Reported) }
	servers := slices.DeleteFunc(slices.Clone(e.status.Servers), func(s hbase.ServerStatus) bool { return s.Reported.IsZero() })
	unknown := warned("no fresh report to the master shows a server's time", "compare the output of date here and on the servers.")
	if len(servers) == 0 {
		return unknown
	}
	for _, addr := range slices.Compact([]string{slices.MaxFunc(servers, byReport).Addr, slices.MinFunc(servers, byReport).Addr}) {
		ahead, measured := e.measureClock(ctx, addr)
		if unknown.Target = addr; !measured {
			return unknown
		} else if ahead != 0 {
			way := map[bool]string{true: "ahead of", false: "behind"}[ahead > 0]
			f := failed(fmt.Sprintf("its clock is at least %v %s this machine's", ahead.Abs().Truncate(100*time.Millisecond), way),
				"run NTP here and on every server. Skew puts writes out of order, stops buffered writers and imports, and past 5 minutes stops Kerberos.")
			f.Target = addr
			return f
		}
	}
	return passed(fmt.Sprintf("every server is within %v of this machine", maxSkew))
}

func (e *exam) measureClock(ctx context.Context, addr string) (ahead time.Duration, measured bool) {
	ctx, cancel := context.WithTimeout(ctx, skew.Patience)
	defer cancel()
	return skew.Beyond(ctx, maxSkew, func(ctx context.Context) time.Time {
		status, _ := e.client.Transport().Status(ctx) // a failure has no servers
		for _, s := range status.Servers {
			if s.Addr == addr {
				return s.Reported
			}
		}
		return time.Time{}
	})
}
