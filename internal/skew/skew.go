// Package skew compares this machine's clock with a region server's.
package skew

import (
	"context"
	"time"

	"github.com/remora-hbase/remora/internal/retry"
)

const (
	// reportEvery is how often servers report to the master, by default.
	reportEvery = 3 * time.Second
	poll        = 200 * time.Millisecond
	// Patience is how long Beyond can need.
	Patience = 2 * reportEvery
)

// Beyond returns zero if a server's clock is within limit of ours, and otherwise the
// least by which it is ahead, which is negative if it is behind.
//
// reported gives the time that the server put on its last report to the master, or zero.
// That time is of unknown age, so if it leaves any doubt, the next report is awaited. If
// there is none before ctx ends, the skew is not measured.
func Beyond(ctx context.Context, limit time.Duration, reported func(context.Context) time.Time) (ahead time.Duration, measured bool) {
	var first, lastAsked time.Time
	for {
		asked := time.Now()
		latest := reported(ctx)
		if latest.IsZero() || ctx.Err() != nil {
			return 0, false
		}
		// The server is ahead by at least the one, and at most the other.
		least, most := time.Until(latest), latest.Sub(asked)+reportEvery
		if first.IsZero() {
			first = latest
		}
		fresh := latest.After(first)
		if fresh {
			most = latest.Sub(lastAsked)
		}
		switch {
		case least > limit:
			return least, true
		case fresh && most < -limit:
			return most, true
		case fresh || least >= -limit && most <= limit:
			return 0, true
		}
		lastAsked = asked
		retry.Within(ctx, poll).Wait(nil)
	}
}
