package bench

import (
	"math"
	"sync/atomic"
	"time"
)

// A histogram counts durations to within 1%, from any goroutine. A bucket is the
// exponent and the top bits of the mantissa of a float32.
type histogram [1 << (6 + mantissaBits)]atomic.Int64

const (
	mantissaBits = 7
	bucketShift  = 23 - mantissaBits
	// firstBucket is that of one nanosecond.
	firstBucket = 127 << mantissaBits
)

func (h *histogram) add(d time.Duration) {
	h[math.Float32bits(float32(max(d, 1)))>>bucketShift-firstBucket].Add(1)
}

// quantile returns zero if nothing was counted.
func (h *histogram) quantile(q float64) time.Duration {
	var total, below int64
	for i := range h {
		total += h[i].Load()
	}
	for i := range h {
		if below += h[i].Load(); below > 0 && float64(below) >= q*float64(total) {
			return time.Duration(math.Float32frombits(uint32(i+firstBucket) << bucketShift))
		}
	}
	return 0
}
