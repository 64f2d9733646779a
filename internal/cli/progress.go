package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/remora-hbase/remora/internal/bytetext"
)

// A progress is a bar on standard error, if that is a terminal, and the messages that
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
func (a *app) startProgress(total int64) *progress {
	p := &progress{out: a.stderr, total: total, start: time.Now()}
	if f, ok := a.stderr.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.ticker = time.AfterFunc(redrawEvery, p.draw)
	}
	return p
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ticker == nil {
		return
	}
	line := fmt.Sprintf("%d rows, %.0f a second", p.rows.Load(), float64(p.rows.Load())/time.Since(p.start).Seconds())
	if p.total > 0 {
		const width = 25
		done := min(p.bytes.Load(), p.total)
		line = fmt.Sprintf("[%-*s] %3d%%  %s", width, strings.Repeat("#", int(done*width/p.total)), done*100/p.total, line)
	}
	fmt.Fprint(p.out, eraseLine+line)
	p.drawn = true
	p.ticker.Reset(redrawEvery)
}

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

func (p *progress) stop() {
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
