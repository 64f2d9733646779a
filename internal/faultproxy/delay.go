package faultproxy

import (
	"bytes"
	"io"
	"sync/atomic"
	"time"
)

// A delayLine delivers each write after a delay, in order, without holding up
// the writes behind it.
type delayLine struct {
	delay  *atomic.Int64
	chunks chan chunk
	done   chan struct{}
}

type chunk struct {
	due  time.Time
	data []byte
}

func newDelayLine(w io.Writer, delay *atomic.Int64) *delayLine {
	l := &delayLine{delay: delay, chunks: make(chan chunk, 1024), done: make(chan struct{})}
	go func() {
		defer close(l.done)
		for c := range l.chunks {
			time.Sleep(time.Until(c.due))
			_, _ = w.Write(c.data) // the other direction notices a closed client
		}
	}()
	return l
}

func (l *delayLine) Write(p []byte) (int, error) {
	l.chunks <- chunk{time.Now().Add(time.Duration(l.delay.Load())), bytes.Clone(p)}
	return len(p), nil
}

// drain delivers what is still on its way.
func (l *delayLine) drain() {
	close(l.chunks)
	<-l.done
}
