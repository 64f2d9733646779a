//go:build linux

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxOpen bounds the requests in progress. Those past it count as failed.
	maxOpen   = 15_000
	aftermath = 15 * time.Second
	quick     = 100 * time.Millisecond
)

// A request is timed from when it was due, so a slow sender hides no delay.
type request struct {
	due, end time.Time
	sick, ok bool
}

type traffic struct {
	stopped  atomic.Bool
	running  sync.WaitGroup
	cancel   context.CancelFunc
	mu       sync.Mutex
	requests []request
}

// startTraffic sends requests at the set rate, whether or not they are answered. It
// builds up to that over the first half of the warm-up, while the JVMs are slow.
func (s stage) startTraffic(ctx context.Context, addr string) *traffic {
	t := new(traffic)
	ctx, t.cancel = context.WithCancel(ctx)
	client, open := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}, make(chan struct{}, maxOpen)
	send := func(url string) bool {
		select {
		case open <- struct{}{}:
			defer func() { <-open }()
		default:
			return false
		}
		req, _ := http.NewRequestWithContext(ctx, http.MethodGet, url, nil) // the URL is sound
		resp, err := client.Do(req)
		return err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
	}
	t.running.Go(func() {
		start := time.Now()
		for due := start; !t.stopped.Load() && ctx.Err() == nil; {
			share := min(max(2*due.Sub(start).Seconds()/warmup.Seconds(), 0.05), 1)
			due = due.Add(time.Duration(float64(time.Second) / share / float64(*rate)))
			time.Sleep(time.Until(due))
			r, keys := request{due: due, sick: rand.N(2) == 0}, s.healthy
			if r.sick {
				keys = s.sick
			}
			t.running.Go(func() {
				r.ok = send(fmt.Sprintf("http://%s/%s/%s", addr, [...]string{"get", "scan"}[rand.N(2)], keys[rand.N(len(keys))]))
				r.end = time.Now()
				t.mu.Lock()
				defer t.mu.Unlock()
				t.requests = append(t.requests, r)
			})
		}
	})
	return t
}

func (t *traffic) stop() []request {
	t.stopped.Store(true)
	defer time.AfterFunc(5*time.Second, t.cancel).Stop()
	t.running.Wait()
	return t.requests
}

// memory returns a figure from a process's status, in MB.
func memory(pid int, figure string) (mb float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // one that has died has no memory
	_, rest, _ := strings.Cut(string(status), figure+":")
	_, _ = fmt.Sscan(rest, &mb)
	return mb * 1024 / 1e6
}

type outcome struct {
	frozen, thawed time.Time
	memory         [4]float64
	requests       []request
}

const heading = `                       MB resident           % answered within 100 ms        s from the thaw
service      before midway at end   peak   before  healthy server  after 1 s   to last failure`

// share returns the percentage of the requests due in a period that were quick.
func (o *outcome) share(from, to time.Time, healthyOnly bool) float64 {
	var all, good float64
	for _, r := range o.requests {
		if r.due.After(from) && r.due.Before(to) && (!healthyOnly || !r.sick) {
			if all++; r.ok && r.end.Sub(r.due) <= quick {
				good++
			}
		}
	}
	return 100 * good / all
}

func (o *outcome) line(name string) string {
	var lastFailure time.Duration
	for _, r := range o.requests {
		if !r.ok {
			lastFailure = max(lastFailure, r.end.Sub(o.thawed))
		}
	}
	return fmt.Sprintf("%-12s %6.0f %6.0f %6.0f %6.0f %8.2f %15.2f %10.2f %17.1f", name, o.memory[0], o.memory[1], o.memory[2], o.memory[3],
		o.share(o.frozen.Add(-10*time.Second), o.frozen.Add(-quick), false), o.share(o.frozen, o.thawed, true),
		o.share(o.thawed.Add(time.Second), o.thawed.Add(aftermath), false), lastFailure.Seconds())
}
