// Package gauge caps how much of something is in use.
package gauge

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/remora-hbase/remora/hbase"
)

// A Gauge counts what is in use against a limit. It is safe for concurrent use.
type Gauge struct {
	used  atomic.Int64
	limit int64
	full  error
}

// Init sets the limit, and says for errors what is counted and which setting
// changes it.
func (g *Gauge) Init(limit int, what, setting string) {
	g.limit, g.full = int64(limit), fmt.Errorf("%w: the limit of %d %s is reached (%s)", hbase.ErrOverloaded, limit, what, setting)
}

// Take adds n, or fails with hbase.ErrOverloaded. An empty Gauge takes any amount,
// so that nothing is refused for ever.
func (g *Gauge) Take(n int) error {
	if used := g.used.Add(int64(n)); used > g.limit && used != int64(n) {
		g.Add(-n)
		return g.full
	}
	return nil
}

// Add changes the count, whatever the limit.
func (g *Gauge) Add(n int) { g.used.Add(int64(n)) }

// Used returns the count.
func (g *Gauge) Used() int { return int(g.used.Load()) }

// Drain waits until nothing is in use, for at most a short while.
func (g *Gauge) Drain(most time.Duration) {
	for end := time.Now().Add(most); g.Used() > 0 && time.Now().Before(end); {
		time.Sleep(time.Millisecond)
	}
}
