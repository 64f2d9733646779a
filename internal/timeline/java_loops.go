package timeline

import (
	"time"
)

// floor096 is the least that 0.96 gives an attempt.
const floor096 = 2 * time.Second

func (j *java) backoff(n int) time.Duration {
	factors := []time.Duration{1, 2, 3, 5, 10, 20, 40, 100, 100, 100, 100, 200}
	return j.pause * factors[min(n, len(factors)-1)]
}

func (j *java) scanAttempt() time.Duration {
	switch {
	case j.scannerPerAttempt:
		return max(j.scanner, j.read)
	case j.release == Java2:
		return j.read
	}
	return j.rpc
}

// An attempt returns how long the nth try takes, from zero, given the time left.
type attempt func(n int, left time.Duration) time.Duration

// silence is an attempt that waits out its timeout, if the server is frozen.
func (j *java) silence(frozen bool, timeout, operation time.Duration) attempt {
	return func(_ int, left time.Duration) time.Duration {
		switch {
		case !frozen:
			return 0
		case j.release == Java096: // fixed when the server was first reached
			return min(timeout, max(operation, floor096))
		}
		return min(timeout, max(left, time.Millisecond))
	}
}

func remaining(timeout, used time.Duration) time.Duration {
	if timeout >= Forever {
		return Forever
	}
	return timeout - used
}

// retrying is the loop of gets and scans, and from 2.0 of puts. It gives up rather
// than begin a pause that would pass the timeout.
func (j *java) retrying(timeout time.Duration, try attempt) (l Line) {
	for n := 0; !l.endless(timeout); n++ {
		l.attempt(try(n, remaining(timeout, l.Total)))
		pause, margin := j.backoff(n), time.Duration(0)
		if j.release == Java096 {
			pause, margin = j.backoff(n+2), floor096
		}
		if l.Attempts == j.attempts || pause+margin > remaining(timeout, l.Total) {
			break
		}
		l.pause(pause)
	}
	return l
}

// batching is the loop of puts before 2.0. It goes on past the retry count for as long
// as that count's pauses would take. 0.96 checks no limit after a whole request fails.
func (j *java) batching(try attempt) (l Line) {
	var patience time.Duration
	for n := range min(j.attempts, 100_000) {
		patience += j.backoff(n)
	}
	timeout := j.operation
	if j.release == Java096 {
		timeout = Forever
	}
	for n := 0; l.Total < timeout && !l.endless(timeout); n++ {
		l.attempt(try(n, remaining(timeout, l.Total)))
		if j.release != Java096 && l.Attempts >= j.attempts && (j.attempts == 1 || l.Total >= patience) {
			break
		}
		l.pause(j.backoff(n))
	}
	return l
}

func (j *java) scanTimeout() time.Duration {
	if j.release == Java096 {
		return Forever
	}
	return j.scanner
}

func (j *java) call(op Op, frozen bool) Line {
	switch {
	case op == Get:
		return j.retrying(j.operation, j.silence(frozen, j.read, j.operation))
	case op == Scan:
		return j.retrying(j.scanTimeout(), j.silence(frozen, j.scanAttempt(), j.scanTimeout()))
	case j.release == Java2:
		return j.retrying(j.operation, j.silence(frozen, j.write, j.operation))
	}
	return j.batching(j.silence(frozen, j.write, j.operation))
}

// lookup is the search for a region while meta is frozen. Each of its tries holds a whole
// call to meta, with that call's own retries.
func (j *java) lookup() (l Line) {
	try := min(j.retrying(j.metaOperation, j.silence(true, j.rpc, Forever)).Total+j.rpc, Forever) // a prefetch, and a read
	if j.release != Java096 {
		try = j.retrying(j.metaScanner, j.silence(true, j.metaRead, j.metaScanner)).Total
	}
	for n := 0; !l.endless(Forever); n++ {
		if l.attempt(try); l.Attempts == j.attempts {
			break
		}
		l.pause(j.backoff(n))
	}
	return l
}

func (j *java) withFrozenMeta(op Op) Line {
	lookup := j.lookup()
	if j.release == Java096 || op == Scan || op == Put && j.release == Java1 {
		return lookup // it comes before the call's own loop, and its failure is final
	}
	line := j.retrying(j.operation, func(n int, _ time.Duration) time.Duration {
		if n > 0 && j.release == Java2 { // a retry first asks meta whether the table is disabled
			return j.retrying(j.metaOperation, j.silence(true, j.read, j.metaOperation)).Total
		}
		return lookup.Total
	})
	if line.Attempts == 1 {
		return lookup
	}
	return line
}
