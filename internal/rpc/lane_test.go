package rpc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
)

// These tests run on synctest's clock, so their times are exact and do not
// depend on the machine.

const (
	us = time.Microsecond
	ms = time.Millisecond
)

func bothLanes(t *testing.T, test func(t *testing.T, write bool)) {
	t.Helper()
	for name, write := range map[string]bool{"reads": false, "writes": true} {
		t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, write) }) })
	}
}

func regionsOf(s *Server, n int) (regions []*Region) {
	for i := range n {
		regions = append(regions, s.Region(fmt.Sprint("region", i)))
	}
	return regions
}

// A load is calls in progress, and the times of those that are counted.
type load struct {
	sync.WaitGroup
	mu    sync.Mutex
	times []time.Duration
}

func (l *load) call(t *testing.T, region *Region, write bool) {
	t.Helper()
	c, took := do(t.Context(), region, write, rpcTimeout)
	if c.Err != nil {
		t.Error(c.Err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.times = append(l.times, took)
}

// loop runs callers that each make one call after another.
func (l *load) loop(t *testing.T, regions []*Region, write bool, callers, calls int) {
	t.Helper()
	l.times = nil
	for caller := range callers {
		l.Go(func() {
			for i := range calls {
				l.call(t, regions[(caller+i)%len(regions)], write)
			}
		})
	}
	l.Wait()
}

func (l *load) quantile(q float64) time.Duration {
	slices.Sort(l.times)
	return l.times[int(q*float64(len(l.times)-1))]
}

func TestAFewCallersNeverWait(t *testing.T) {
	bothLanes(t, func(t *testing.T, write bool) {
		m := &model{perRequest: 100 * us}
		var l load
		l.loop(t, regionsOf(m.start(t), 4), write, 1, 1)
		for _, callers := range []int{1, 4} {
			if l.loop(t, regionsOf(m.pool.Server("rs:1"), 4), write, callers, 200); l.quantile(1) != m.perRequest {
				t.Errorf("with %d callers the slowest call took %v", callers, l.quantile(1))
			}
		}
	})
}

func TestBacklogFillsMultis(t *testing.T) {
	bothLanes(t, func(t *testing.T, write bool) {
		m := &model{perRequest: 100 * us, perAction: 10 * us}
		var l load
		if l.loop(t, regionsOf(m.start(t), 16), write, 32, 100); len(m.sizes) > len(l.times)/6 {
			t.Errorf("%d calls made %d requests", len(l.times), len(m.sizes))
		}
	})
}

// With a fixed few slots, a call would wait most of a round trip for one.
func TestSlotsFollowTheRoundTrip(t *testing.T) {
	bothLanes(t, func(t *testing.T, write bool) {
		m := &model{rtt: 20 * ms, perRequest: 100 * us}
		regions := regionsOf(m.start(t), 16)
		var l load
		l.loop(t, regions, write, 16, 2)
		for i := range 3000 {
			l.Go(func() { l.call(t, regions[i%16], write) })
			time.Sleep(100 * us)
		}
		if l.Wait(); l.quantile(0.95) > m.rtt+2*ms {
			t.Errorf("p95 is %v", l.quantile(0.95))
		}
	})
}

// Small requests would each wait behind the others, and so look like slow actions.
func TestServerShortOfCPUGetsFullMultis(t *testing.T) {
	bothLanes(t, func(t *testing.T, write bool) {
		m := &model{perRequest: 500 * us, perAction: 3 * ms}
		regions := regionsOf(m.start(t), 16)
		var l load
		l.loop(t, regions, write, 32, 50)
		m.with(func() { m.handlers, m.perAction, m.sizes = make(chan struct{}, 1), 100*us, nil })
		if l.loop(t, regions, write, 32, 500); len(m.sizes) > 32*500/8 {
			t.Errorf("%d calls made %d requests", 32*500, len(m.sizes))
		}
	})
}

// One handler would take 32 callers 64 ms each.
func TestSlowActionsGetMoreHandlers(t *testing.T) {
	bothLanes(t, func(t *testing.T, write bool) {
		m := &model{perRequest: 100 * us, perAction: 2 * ms}
		var l load
		if l.loop(t, regionsOf(m.start(t), 16), write, 32, 200); l.quantile(0.5) > 8*ms {
			t.Errorf("the median call took %v", l.quantile(0.5))
		}
	})
}

func TestBlockedRegionSparesItsNeighbours(t *testing.T) {
	bothLanes(t, func(t *testing.T, write bool) {
		m := &model{perRequest: 100 * us, perAction: 10 * us}
		regions := regionsOf(m.start(t), 16)
		var l load
		l.loop(t, regions, write, 32, 20)

		// Those who call the blocked region give up quickly and come again.
		m.with(func() { m.blocked = "region0" })
		l.times = nil
		var stuck int
		for range 300 {
			for i := range 32 {
				l.Go(func() {
					if i%16 != 0 {
						l.call(t, regions[i%16], write)
					} else if c, took := do(t.Context(), regions[0], write, 50*ms); !errors.Is(c.Err, retry.ErrNoAnswer) || took > 50*ms+sweepEvery {
						t.Errorf("a blocked call gave %v after %v", c.Err, took)
					}
				})
			}
			time.Sleep(10 * ms)
		}
		time.Sleep(100 * ms)
		m.with(func() { stuck, m.blocked = m.stuck, "" })
		for range stuck {
			m.unblock <- struct{}{}
		}
		l.Wait()

		// Reads are rescued, but writes that shared a request with the first
		// blocked ones have to wait.
		worst := map[bool]float64{false: 1, true: 0.99}[write]
		if l.quantile(worst) > 100*ms || stuck > 20 {
			t.Errorf("neighbours took up to %v, and the region held %d handlers", l.quantile(worst), stuck)
		}
		time.Sleep(maxProbeGap)
		if c, _ := do(t.Context(), regions[0], write, 50*ms); c.Err != nil {
			t.Errorf("after the block: %v", c.Err)
		}
	})
}

// H9.
func TestDeadlineHoldsWhenTheWriteStalls(t *testing.T) {
	bothLanes(t, func(t *testing.T, write bool) {
		region := (&model{deaf: true}).start(t).Region("r")
		var callers sync.WaitGroup
		for i := range 200 {
			callers.Go(func() {
				timeout := time.Duration(i+1) * ms
				c, took := do(t.Context(), region, write, timeout)
				if e := retry.AsOpError(c.Err); !errors.Is(e, retry.ErrNoAnswer) || took < timeout || took > timeout+sweepEvery ||
					e.Server != "rs:1" || c.Sent != (e.Step == hbase.StepRequest) {
					t.Errorf("a call with %v gave %v after %v; sent: %v", timeout, c.Err, took, c.Sent)
				}
			})
		}
		callers.Wait()
	})
}

func TestCancellingOneCallLeavesTheRest(t *testing.T) {
	bothLanes(t, func(t *testing.T, write bool) {
		m := &model{perRequest: 10 * ms}
		region := m.start(t).Region("r")
		var l load
		for i := range 200 {
			l.Go(func() { l.call(t, region, write) })
			l.Go(func() {
				wait := time.Duration(i) * 100 * us
				ctx, cancel := context.WithTimeout(t.Context(), wait)
				defer cancel()
				if c, took := do(ctx, region, write, rpcTimeout); took > wait || c.Err != nil && !errors.Is(c.Err, retry.ErrNoAnswer) {
					t.Errorf("a call cancelled at %v gave %v after %v", wait, c.Err, took)
				}
			})
		}
		if l.Wait(); m.dials != 1 {
			t.Errorf("%d dials", m.dials)
		}
	})
}

// H5.
func TestSilentSocketIsReplaced(t *testing.T) {
	bothLanes(t, func(t *testing.T, write bool) {
		m := &model{mute: true}
		region := m.start(t).Region("r")
		do(t.Context(), region, write, time.Second)
		m.with(func() { m.mute = false })
		if c, _ := do(t.Context(), region, write, time.Second); c.Err == nil {
			t.Error("a short deadline closed the socket")
		}
		do(t.Context(), region, write, rpcTimeout)
		if c, _ := do(t.Context(), region, write, time.Second); c.Err != nil {
			t.Errorf("after the RPC timeout: %v", c.Err)
		}
	})
}

func TestCloseEndsQueuedAndSentCalls(t *testing.T) {
	bothLanes(t, func(t *testing.T, write bool) {
		m := &model{mute: true}
		region := m.start(t).Region("r")
		var callers sync.WaitGroup
		for i := range 400 {
			callers.Go(func() {
				time.Sleep(time.Duration(i) * ms)
				if c, took := do(t.Context(), region, write, rpcTimeout); !errors.Is(c.Err, hbase.ErrClosed) || took > 200*ms {
					t.Errorf("got %v after %v", c.Err, took)
				}
			})
		}
		time.Sleep(200 * ms)
		m.pool.Close()
		callers.Wait()
	})
}
