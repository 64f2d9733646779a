package rpc

import (
	"sync/atomic"
	"time"

	"github.com/remora-hbase/remora/internal/retry"
)

const tickAfter = 100 * time.Millisecond

// A tick is a timer that short waits share. One of its own would cost a request a twelfth
// of its CPU, mostly in waking a thread.
type tick struct{ next atomic.Pointer[chan struct{}] }

// wait is limit.Wait, which it calls only once the wait has outlasted the tick.
func (t *tick) wait(limit retry.Limit, done <-chan struct{}) bool {
	if time.Until(limit.Deadline) > tickAfter {
		select {
		case <-done:
		case <-limit.Ctx.Done():
		case <-t.soon():
		}
	}
	return limit.Wait(done)
}

// soon returns a channel that is closed within tickAfter.
func (t *tick) soon() <-chan struct{} {
	for {
		if next := t.next.Load(); next != nil {
			return *next
		}
		if next := make(chan struct{}); t.next.CompareAndSwap(nil, &next) {
			time.AfterFunc(tickAfter, func() {
				t.next.Store(nil)
				close(next)
			})
		}
	}
}
