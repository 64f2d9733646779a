package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bytetext"
)

// A progress is a line on standard error, if that is a terminal, and the messages that
// go above it.
type progress struct {
	rows, bytes atomic.Int64
	total       int64
	start       time.Time

	mu     sync.Mutex
	out    io.Writer
	ticker *time.Timer
	drawn  bool
}

const (
	redrawEvery = 200 * time.Millisecond
	eraseLine   = "\r\x1b[K"
)

// startProgress takes the number of bytes to be read, or zero if that is not known.
func (a *app) startProgress(total int64) *progress { return a.progressAfter(redrawEvery, total) }

// startWaiting is for work that has no rows to count, and is usually quick.
func (a *app) startWaiting() *progress { return a.progressAfter(time.Second, 0) }

// startOutputProgress is for rows that go to standard output. On a terminal they show
// their own progress, and down a pipe they may be bound for a pager.
func (a *app) startOutputProgress() *progress {
	if f, ok := a.stdout.(*os.File); ok {
		if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
			return &progress{out: a.stderr}
		}
	}
	return a.startProgress(0)
}

func (a *app) progressAfter(delay time.Duration, total int64) *progress {
	p := &progress{out: a.stderr, total: total, start: time.Now()}
	if screenOf(a.stderr).codes {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.ticker = time.AfterFunc(delay, p.draw)
	}
	return p
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ticker == nil {
		return
	}
	took := time.Since(p.start)
	line := fmt.Sprintf("waiting for the cluster, %v", took.Round(time.Second))
	if rows := p.rows.Load(); rows > 0 {
		line = fmt.Sprintf("%d rows, %.0f a second", rows, float64(rows)/took.Seconds())
	}
	if p.total > 0 {
		const width = 25
		done := min(p.bytes.Load(), p.total)
		line = fmt.Sprintf("[%-*s] %3d%%  %s", width, strings.Repeat("#", int(done*width/p.total)), done*100/p.total, line)
	}
	// A line that wrapped could not be erased.
	fmt.Fprint(p.out, eraseLine+line[:min(len(line), max(screenOf(p.out).width-1, 0))])
	p.drawn = true
	p.ticker.Reset(redrawEvery)
}

// scanned is a scan's Progress.
func (p *progress) scanned(reply hbase.ScanProgress) { p.rows.Add(int64(reply.Rows)) }

func (p *progress) erase() {
	if p.drawn {
		fmt.Fprint(p.out, eraseLine)
		p.drawn = false
	}
}

func (p *progress) say(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	fmt.Fprintln(p.out, bytetext.Printable(message))
}

// stop can be called again, and on nil.
func (p *progress) stop() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.erase(); p.ticker != nil {
		p.ticker.Stop()
		p.ticker = nil
	}
}

// counting returns a reader whose bytes move the bar.
func (p *progress) counting(r io.Reader) io.Reader { return io.TeeReader(r, p) }

func (p *progress) Write(b []byte) (int, error) {
	p.bytes.Add(int64(len(b)))
	return len(b), nil
}
