// Package sizing works out what a write buffer costs and saves, for package writer and
// for the Java client's BufferedMutator.
package sizing

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/remora-hbase/remora/internal/bulk"
	"github.com/remora-hbase/remora/internal/record"
)

// An Input describes the puts, and where they go. A zero field takes its default.
type Input struct {
	// A put has Columns cells in one family, whose values have ValueBytes in all.
	// Columns and KeyBytes have no default.
	Columns, KeyBytes, ValueBytes int
	// The defaults are 1 and 8.
	FamilyBytes, QualifierBytes int

	// Buffer is the write buffer's size. The default is 2 MiB.
	Buffer int
	// Rate is the puts a second for each writer, and Interval the wanted time between
	// flushes. The figures that need them are zero without them.
	Rate     float64
	Interval time.Duration
	// Writers and Servers default to 1, and Handlers, for each server, to 30.
	Writers, Servers, Handlers int
	// RoundTrip is to a server. The default is 1 ms.
	RoundTrip time.Duration
}

// An Estimate is the figures for an Input. Rows are taken to spread evenly over servers.
type Estimate struct {
	// JavaHeap is a put's Put.heapSize() in a JVM with compressed pointers, Held is what
	// it counts against a writer's MaxMemory, and Wire is the size of its cells.
	JavaHeap, Held, Wire int

	// Java counts heap size against the buffer, and Remora wire size.
	Java, Remora Flush

	// ClientMemory is the buffer times the writers, and MemoryCap what Remora's writers
	// can hold by default while servers are slow. ServerMemory is the buffer times the
	// handlers times the servers.
	ClientMemory, MemoryCap, ServerMemory int64

	// Unbuffered and Buffered are the round trips that the puts of one of Remora's
	// flushes take in all, sent one by one and together.
	Unbuffered, Buffered time.Duration
}

// A Flush describes one client's flushes of a full buffer.
type Flush struct {
	Puts, Requests int
	// Interval is the time in which the buffer fills, and BufferFor is the size that
	// would fill in the wanted interval.
	Interval  time.Duration
	BufferFor int64
}

// SavesNothing reports whether rows are so large that each still takes a request.
func (e Estimate) SavesNothing() bool { return e.Remora.Requests >= e.Remora.Puts }

const maxPut = 255 << 20

func (in Input) settle() (Input, error) {
	in.FamilyBytes, in.QualifierBytes, in.Buffer = cmp.Or(in.FamilyBytes, 1), cmp.Or(in.QualifierBytes, 8), cmp.Or(in.Buffer, 2<<20)
	in.Writers, in.Servers, in.Handlers = cmp.Or(in.Writers, 1), cmp.Or(in.Servers, 1), cmp.Or(in.Handlers, 30)
	in.RoundTrip = cmp.Or(in.RoundTrip, time.Millisecond)
	var err error
	within := func(what string, n, least, most int) {
		if n < least || n > most {
			err = errors.Join(err, fmt.Errorf("%s is %d, and must be from %d to %d", what, n, least, most))
		}
	}
	within("the number of columns", in.Columns, 1, 10_000_000)
	within("the key's length", in.KeyBytes, 1, math.MaxInt16)
	within("the values' length", in.ValueBytes, 0, maxPut)
	within("the family's length", in.FamilyBytes, 1, math.MaxInt8)
	within("the qualifier's length", in.QualifierBytes, 1, maxPut)
	within("the buffer's size", in.Buffer, 1, bulk.MaxBufferSize)
	within("the number of writers", in.Writers, 1, 10_000_000)
	within("the number of servers", in.Servers, 1, 100_000)
	within("the number of handlers", in.Handlers, 1, 10_000)
	if !(in.Rate == 0 || in.Rate >= 0.01 && in.Rate <= 1e9) || in.Interval < 0 || in.Interval > time.Hour || in.RoundTrip < 0 || in.RoundTrip > time.Hour {
		err = errors.Join(err, errors.New("the rate must be from 0.01 to a billion, and the interval and round trip from 0 to an hour"))
	}
	return in, err
}

// Of returns the figures for an Input.
func Of(in Input) (e Estimate, err error) {
	if in, err = in.settle(); err != nil {
		return e, err
	}
	// What does not divide evenly goes to the first cells.
	value := func(i int) int { return (in.ValueBytes + in.Columns - 1 - i) / in.Columns }
	name := in.KeyBytes + in.FamilyBytes + in.QualifierBytes
	if e.Wire = in.Columns*(24+name) + in.ValueBytes; e.Wire > maxPut {
		return e, fmt.Errorf("a put of %d bytes is past the limit of %d", e.Wire, maxPut)
	}
	e.Held = record.Size(in.KeyBytes, in.Columns, in.FamilyBytes+1+in.QualifierBytes, value) + record.Overhead

	// The put, its row, its family's entry and list, and then each KeyValue.
	aligned := func(n int) int { return (n + 7) &^ 7 }
	e.JavaHeap = 104 + aligned(16+in.KeyBytes) + 80 + aligned(16+in.FamilyBytes) + aligned(16+4*in.Columns)
	for i := range in.Columns {
		e.JavaHeap += 32 + aligned(36+name+value(i))
	}

	e.Java = in.flush(e.JavaHeap, math.MaxInt, math.MaxInt)
	e.Remora = in.flush(e.Wire, bulk.DefaultMaxRows, min(max(bulk.Bytes/e.Wire, 1), bulk.Rows))
	buffer := int64(in.Buffer)
	e.ClientMemory, e.MemoryCap = buffer*int64(in.Writers), int64(bulk.DefaultMaxMemory(in.Buffer))*int64(in.Writers)
	e.ServerMemory = buffer * int64(in.Handlers) * int64(in.Servers)
	e.Unbuffered, e.Buffered = time.Duration(e.Remora.Puts)*in.RoundTrip, time.Duration(e.Remora.Requests)*in.RoundTrip
	return e, nil
}

// flush describes a buffer that is sent once it is past its size.
func (in Input) flush(putSize, mostPuts, perRequest int) (f Flush) {
	f.Puts = min(in.Buffer/putSize+1, mostPuts)
	for server := range min(in.Servers, f.Puts) {
		share := (f.Puts + in.Servers - 1 - server) / in.Servers
		f.Requests += (share-1)/perRequest + 1
	}
	if in.Rate > 0 {
		f.Interval = time.Duration(float64(f.Puts) / in.Rate * float64(time.Second))
		f.BufferFor = int64(min(math.Ceil(in.Rate*in.Interval.Seconds())*float64(putSize), math.MaxInt64/2))
	}
	return f
}
