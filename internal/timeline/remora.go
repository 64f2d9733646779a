package timeline

import (
	"cmp"
	"fmt"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/rpc"
)

// Remora returns the report for a Config from remora.LoadConfig. Pauses are taken
// at their longest.
func Remora(cfg remora.Config) *Report {
	attempt := func(d time.Duration) time.Duration { return min(cmp.Or(d, cfg.RPCTimeout), cfg.Timeout) }
	limits := [Ops]time.Duration{attempt(cfg.ReadTimeout), attempt(cfg.WriteTimeout), attempt(cfg.ScanTimeout)}
	lookup := attempt(cfg.MetaReadTimeout)
	r := &Report{Client: "remora", Timeout: cfg.Timeout, Steps: []Step{
		{"ZooKeeper", attempt(cfg.ZooKeeperTimeout), "zookeeper_timeout"},
		{"meta", lookup, "meta_read_timeout"},
		{"connect", min(cfg.ConnectTimeout, cfg.Timeout), fmt.Sprintf("connect_timeout, with %d in each attempt", cfg.ConnectAttempts)},
		{"get attempt", limits[Get], "read_timeout"},
		{"put attempt", limits[Put], "write_timeout"},
		{"scan attempt", limits[Scan], "scan_timeout"},
		{"pause", cfg.Pause, "pause, doubling up to " + Text(retry.LongestPause(cfg.Pause, 99))},
	}}
	for op, limit := range limits {
		r.Lines[op][Frozen] = remoraLine(cfg, cfg.Timeout, func(time.Duration) time.Duration { return limit })

		var nextDial time.Duration
		r.Lines[op][Dead] = remoraLine(cfg, cfg.Timeout, func(now time.Duration) time.Duration {
			start := max(now, nextDial)
			nextDial = start + rpc.RedialGap
			return min(start-now+time.Duration(min(float64(cfg.ConnectAttempts-1)*float64(cfg.Pause), float64(limit))), limit)
		})

		// A lookup outlives the attempt that began it, and the next one joins it.
		var lookupEnd time.Duration
		r.Lines[op][FrozenMeta] = remoraLine(cfg, min(cfg.Timeout, cmp.Or(cfg.MetaTimeout, Forever)), func(now time.Duration) time.Duration {
			if now >= lookupEnd {
				lookupEnd = now + lookup
			}
			return min(limit, lookupEnd-now)
		})
	}
	r.findTraps(cfg.Attempts)
	return r
}

func remoraLine(cfg remora.Config, deadline time.Duration, attempt func(now time.Duration) time.Duration) (l Line) {
	for l.Total < deadline && !l.endless(deadline) {
		if l.attempt(min(attempt(l.Total), deadline-l.Total)); l.Attempts == cfg.Attempts {
			break
		}
		if l.Attempts > 1 && l.Total < deadline {
			l.pause(min(retry.LongestPause(cfg.Pause, l.Attempts), deadline-l.Total))
		}
	}
	return l
}
