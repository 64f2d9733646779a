package locate

import (
	"time"

	"github.com/remora-hbase/remora/internal/rpc"
)

// A shared is one search that many callers wait for. It runs under limits of its
// own, so a caller that gives up fails nobody else, and what it learns is kept.
type shared[T string | *Location] struct {
	started time.Time
	done    chan struct{}
	found   T
	err     error
}

func share[T string | *Location](pool *rpc.Pool, search func() (T, error)) *shared[T] {
	s := &shared[T]{started: time.Now(), done: make(chan struct{})}
	if err := pool.Go(func() {
		defer close(s.done)
		s.found, s.err = search()
	}); err != nil {
		s.err = err
		close(s.done)
	}
	return s
}
