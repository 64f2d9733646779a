// Package bench puts an HBase client under load and measures it. "remora bench"
// and the gohbase peer share it, so that they differ only in the client.
package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Options describe one run.
type Options struct {
	Workload string
	Callers  int
	Shape
	Warmup, Duration time.Duration
	// Parallel is how many regions a full scan reads at once.
	Parallel int
}

// Check refuses options that cannot be run.
func (o Options) Check() error {
	const maxCallers = 100_000
	switch {
	case o.Callers < 1 || o.Callers > maxCallers:
		return fmt.Errorf("--callers %d is not between 1 and %d", o.Callers, maxCallers)
	case !slices.Contains(Workloads(), o.Workload):
		return fmt.Errorf("workload %q is not one of %s", o.Workload, strings.Join(Workloads(), ", "))
	case o.Duration <= 0 || o.Warmup < 0:
		return errors.New("--duration must be above zero, and --warmup not below it")
	}
	return o.check()
}

// A Result is what a run measured. An operation is a call, except in mget, load
// and scan, where it is a row. Latencies are those of whole calls.
type Result struct {
	Workload     string  `json:"workload"`
	Callers      int     `json:"callers"`
	Ops          int64   `json:"ops"`
	OpsPerSecond float64 `json:"ops_per_s"`
	CPUPerOp     float64 `json:"cpu_us_per_op"`
	P50          float64 `json:"p50_ms"`
	P99          float64 `json:"p99_ms"`
	// RSS is the process's peak resident memory.
	RSS float64 `json:"rss_mb"`
}

// These lines of progress mark the ends of the measured time.
const (
	Measuring = "measuring"
	Measured  = "measured"
)

// Run runs a workload, and fails at the first error or wrong result.
func Run(ctx context.Context, client Client, opts Options, progress io.Writer) (Result, error) {
	var (
		ops             atomic.Int64
		measuring, over atomic.Bool
		latencies       histogram
		callers         sync.WaitGroup
		epoch           = time.Now()
	)
	ctx, stop := context.WithCancelCause(ctx)
	defer callers.Wait()
	defer over.Store(true)
	defer stop(nil)
	start := func(call step, counted bool) {
		callers.Go(func() {
			// Each caller has a context of its own, as a server's requests do.
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			c := newCaller(client, opts)
			if counted {
				c.ops = &ops
			}
			for began := time.Since(epoch); !over.Load(); {
				if err := call(c, ctx); err != nil {
					stop(err)
					return
				}
				ended := time.Since(epoch)
				if counted && measuring.Load() {
					latencies.add(ended - began)
				}
				began = ended
			}
		})
	}
	w := workloads[opts.Workload]
	for range opts.Callers {
		start(w.call, true)
	}
	if w.beside != nil {
		start(w.beside, false)
	}
	wait := func(d time.Duration) {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}

	wait(opts.Warmup)
	fmt.Fprintln(progress, Measuring)
	began, opsBefore, before := time.Now(), ops.Load(), usage()
	measuring.Store(true)
	wait(opts.Duration)
	measuring.Store(false)
	elapsed, done, after := time.Since(began), ops.Load()-opsBefore, usage()
	fmt.Fprintln(progress, Measured)

	if err := context.Cause(ctx); err != nil {
		return Result{}, err
	}
	if done == 0 {
		return Result{}, fmt.Errorf("nothing completed in %v", opts.Duration)
	}
	return Result{
		Workload: opts.Workload, Callers: opts.Callers, Ops: done,
		OpsPerSecond: float64(done) / elapsed.Seconds(),
		CPUPerOp:     (after.cpu - before.cpu).Seconds() * 1e6 / float64(done),
		P50:          latencies.quantile(0.50).Seconds() * 1e3,
		P99:          latencies.quantile(0.99).Seconds() * 1e3,
		RSS:          float64(after.peakRSS) / 1e6,
	}, nil
}

// resources is what this process has used so far.
type resources struct {
	cpu     time.Duration
	peakRSS int64
}
