package order

import (
	"sync"
	"sync/atomic"
	"time"
)

// tick is the resolution of a server's timestamps. A request sent this long
// after a reply is stamped later than the write that was acknowledged.
const tick = time.Millisecond

// recent is the rows that were deleted within the last tick. Tables are not told
// apart, which at worst delays a write by one tick.
type recent struct {
	// active spares the lock to a client that has not just deleted something.
	active atomic.Bool

	mu sync.Mutex
	// Every entry in a generation expires by its end, so it is dropped whole.
	young, old generation
}

type generation struct {
	until map[string]time.Time
	end   time.Time
}

func (r *recent) add(key string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	if now.After(r.old.end) {
		r.old, r.young = r.young, generation{until: map[string]time.Time{}}
	}
	r.young.end = now.Add(tick)
	r.young.until[key] = r.young.end
	r.active.Store(true)
}

// wait returns how long a write to a row must wait to outrank its delete.
func (r *recent) wait(key string) time.Duration {
	if !r.active.Load() {
		return 0
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	if now.After(r.young.end) {
		r.old, r.young = generation{}, generation{}
		r.active.Store(false)
	}
	return max(r.young.until[key].Sub(now), r.old.until[key].Sub(now), 0)
}
