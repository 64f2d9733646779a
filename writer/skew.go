package writer

import (
	"context"
	"fmt"
	"time"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/internal/retry"
)

const (
	// reportEvery is how often servers report to the master, by default.
	reportEvery = 3 * time.Second
	skewPoll    = 200 * time.Millisecond
)

// checkSkew compares this machine's clock with the newest time that a server has put
// on a report to the master. That time is of unknown age, so if it leaves any doubt, the
// next report is awaited. If the master shows none, the skew cannot be measured.
func checkSkew(ctx context.Context, t driver.Transport, limit time.Duration) error {
	if limit < 0 {
		return nil
	}
	// Whatever happens, some of the caller's time is left for the rest of Open.
	deadline, _ := ctx.Deadline()
	patience := min(2*reportEvery, time.Until(deadline)/2)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var first, lastAsked time.Time
	for {
		asked := time.Now()
		status, err := t.Status(ctx)
		var newest time.Time
		for _, s := range status.Servers {
			if s.Reported.After(newest) {
				newest = s.Reported
			}
		}
		if err != nil || newest.IsZero() {
			return nil // a writer needs no master
		}
		// The servers are ahead by at least the one, and at most the other.
		least, most := time.Until(newest), newest.Sub(asked)+reportEvery
		if first.IsZero() {
			first = newest
		}
		fresh := newest.After(first)
		if fresh {
			most = newest.Sub(lastAsked)
		}
		switch {
		case least > limit:
			return skewError(least, "behind", limit)
		case fresh && most < -limit:
			return skewError(-most, "ahead of", limit)
		case fresh || least >= -limit && most <= limit:
			return nil
		}
		lastAsked = asked
		retry.Within(ctx, skewPoll).Wait(nil)
	}
}

func skewError(skew time.Duration, way string, limit time.Duration) error {
	return fmt.Errorf("%w: this machine is at least %v %s the servers, and the limit is %v (MaxSkew, or --max-skew), "+
		"so writes stamped here would not be in order with others", ErrClockSkew, skew.Round(100*time.Millisecond), way, limit)
}
