package writer

import (
	"context"
	"fmt"
	"time"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/internal/skew"
)

// checkSkew compares this machine's clock with the newest that a server has shown the
// master. If the master shows none, the skew is not checked, since a writer needs no master.
func checkSkew(ctx context.Context, t driver.Transport, limit time.Duration) error {
	if limit < 0 {
		return nil
	}
	// Whatever happens, some of the caller's time is left for the rest of Open.
	deadline, _ := ctx.Deadline()
	ctx, cancel := context.WithTimeout(ctx, min(skew.Patience, time.Until(deadline)/2))
	defer cancel()
	ahead, _ := skew.Beyond(ctx, limit, func(ctx context.Context) (newest time.Time) {
		status, _ := t.Status(ctx) // a failure has no servers
		for _, s := range status.Servers {
			if s.Reported.After(newest) {
				newest = s.Reported
			}
		}
		return newest
	})
	switch {
	case ahead > 0:
		return skewError(ahead, "behind", limit)
	case ahead < 0:
		return skewError(-ahead, "ahead of", limit)
	}
	return nil
}

func skewError(by time.Duration, way string, limit time.Duration) error {
	return fmt.Errorf("%w: this machine is at least %v %s the servers, and the limit is %v (MaxSkew, or --max-skew), "+
		"so writes stamped here would not be in order with others", ErrClockSkew, by.Round(100*time.Millisecond), way, limit)
}
