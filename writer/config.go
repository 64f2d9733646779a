package writer

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/remora-hbase/remora/internal/bulk"
)

// A Config describes a Writer. It must set either Journal or MemoryOnly. Any other
// field that is zero takes its default.
type Config struct {
	// Journal is a folder for this writer alone, which is created if need be. What
	// an earlier writer left unacknowledged there is sent first.
	Journal string
	// MemoryOnly accepts that a crash loses every write that is still buffered.
	MemoryOnly bool

	// A flush begins once the unflushed writes pass BufferSize bytes on the wire,
	// number MaxRows, or are MaxAge old. The defaults are the client's
	// WriteBufferSize, 100,000 and 1 s.
	BufferSize, MaxRows int
	MaxAge              time.Duration

	// MaxMemory caps the bytes held for writes that are not yet acknowledged. Those
	// for one server can take half. The default is eight times
	// BufferSize, and at least 16 MiB.
	MaxMemory int
	// MaxJournal caps the journal's bytes. The default is 1 GiB.
	MaxJournal int64
	// NoWait makes Add fail with ErrFull at a cap, and not wait for room.
	NoWait bool

	// MaxSkew is how far this machine's clock can be from the servers' before Open
	// refuses. The default is 5 s, and a negative value turns the check off.
	MaxSkew time.Duration
	// RetryRejected sends again the writes that the journal has set aside.
	RetryRejected bool

	// OnFailure, if set, is given each write that is given up, one at a time, in place
	// of Error.Failures. It must not call the Writer.
	OnFailure func(Failure)
}

func (c Config) settle(clientBuffer int) (Config, error) {
	switch {
	case (c.Journal != "") == c.MemoryOnly:
		return c, errors.New("set either Journal to a folder, or MemoryOnly to accept that a crash loses buffered writes")
	case min(int64(c.BufferSize), int64(c.MaxRows), int64(c.MaxAge), int64(c.MaxMemory), c.MaxJournal) < 0:
		return c, errors.New("BufferSize, MaxRows, MaxAge, MaxMemory and MaxJournal cannot be negative")
	case c.BufferSize > bulk.MaxBufferSize:
		return c, fmt.Errorf("BufferSize is %d, and the limit is %d", c.BufferSize, bulk.MaxBufferSize)
	}
	c.BufferSize = cmp.Or(c.BufferSize, clientBuffer)
	c.MaxRows, c.MaxAge = cmp.Or(c.MaxRows, bulk.DefaultMaxRows), cmp.Or(c.MaxAge, bulk.DefaultMaxAge)
	c.MaxMemory, c.MaxJournal = cmp.Or(c.MaxMemory, bulk.DefaultMaxMemory(c.BufferSize)), cmp.Or(c.MaxJournal, 1<<30)
	c.MaxSkew = cmp.Or(c.MaxSkew, 5*time.Second)
	return c, nil
}
