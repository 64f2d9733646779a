// Package timeline works out how long a call can take, for Remora and for HBase's
// synchronous Java client, by playing its retry loop against a sick cluster.
package timeline

import (
	"math"
	"strings"
	"time"
)

// Forever is a time with no bound. Sums stop at it.
const Forever = time.Duration(math.MaxInt64 / 2)

// A Fault is a state of the cluster that lasts for the whole call.
type Fault int

// The faults. A frozen server keeps its sockets and says nothing, and a dead one
// refuses connections. Under FrozenMeta, the call's region is not in the cache.
const (
	Frozen Fault = iota
	Dead
	FrozenMeta
	Faults
)

func (f Fault) String() string { return [...]string{"frozen server", "dead server", "frozen meta"}[f] }

// An Op is a kind of call. A Scan is the wait for one page.
type Op int

// The kinds of call.
const (
	Get Op = iota
	Put
	Scan
	Ops
)

func (o Op) String() string { return [...]string{"get", "put", "scan"}[o] }

// A Span is a stretch of a call: an attempt, or the pause after one.
type Span struct {
	Pause  bool
	Length time.Duration
}

// A Line is one call, from its start to its failure.
type Line struct {
	Spans    []Span
	Attempts int
	Total    time.Duration
}

// maxSpans is how many spans a Line keeps, though it counts them all.
const maxSpans = 1000

func (l *Line) add(s Span) {
	if l.Total = min(l.Total+s.Length, Forever); len(l.Spans) < maxSpans {
		l.Spans = append(l.Spans, s)
	}
}

func (l *Line) attempt(d time.Duration) {
	l.Attempts++
	l.add(Span{Length: d})
}

func (l *Line) pause(d time.Duration) { l.add(Span{Pause: true, Length: d}) }

// endless marks a line with so many attempts that it is as good as unbounded.
func (l *Line) endless(limit time.Duration) bool {
	const most = 200_000
	if l.Attempts >= most {
		l.Total = max(l.Total, limit)
	}
	return l.Attempts >= most || l.Total == Forever
}

// Bar draws a line to its own scale.
func (l *Line) Bar() string {
	const width = 48
	if l.Total >= Forever {
		return "#" + strings.Repeat("=", width-2) + ">"
	}
	bar := []byte(strings.Repeat(".", width))
	var at time.Duration
	column := func() int { return int(min(float64(at)/float64(max(l.Total, 1)), 1) * (width - 1)) }
	for _, s := range l.Spans {
		first := column()
		if at = min(at+s.Length, Forever); !s.Pause {
			bar[first] = '#'
			copy(bar[first+1:], strings.Repeat("=", column()-first))
		}
	}
	return string(bar)
}

// A Step is a stage of a call, and the limit on one try at it.
type Step struct {
	Name  string
	Limit time.Duration
	// Note says what sets the limit.
	Note string
}

// A Finding is a trap in a configuration.
type Finding struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// A Report is the life of each kind of call under one configuration.
type Report struct {
	Client string
	// Timeout is the operation timeout.
	Timeout  time.Duration
	Steps    []Step
	Lines    [Ops][Faults]Line
	Findings []Finding
}

// WorstCase returns the longest that a call takes under any of the faults.
func (r *Report) WorstCase(op Op) (worst time.Duration) {
	for _, line := range r.Lines[op] {
		worst = max(worst, line.Total)
	}
	return worst
}

// Text writes a time to about three figures.
func Text(d time.Duration) string {
	switch {
	case d >= Forever:
		return "unbounded"
	case d >= time.Minute:
		return d.Round(time.Second).String()
	case d >= time.Second:
		return d.Round(100 * time.Millisecond).String()
	}
	return d.Round(time.Millisecond).String()
}

func (r *Report) find(id, text string) { r.Findings = append(r.Findings, Finding{id, text}) }
