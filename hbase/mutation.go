package hbase

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/remora-hbase/remora/jbytes"
)

// A Kind says what a Mutation does.
type Kind uint8

// The kinds of Mutation.
const (
	KindPut Kind = iota + 1
	KindDelete
	// KindIncrement adds to counters, which are Java longs. A missing one is zero.
	KindIncrement
	// KindAppend adds bytes to the end of values. A missing one is empty.
	KindAppend
)

func (k Kind) String() string {
	if k < KindPut || k > KindAppend {
		return fmt.Sprintf("Kind(%d)", uint8(k))
	}
	return [...]string{"put", "delete", "increment", "append"}[k-1]
}

// Accumulates reports whether a kind builds on the stored value, so that applying
// it twice differs from applying it once.
func (k Kind) Accumulates() bool { return k == KindIncrement || k == KindAppend }

// A Timestamp is a time that the writer chooses. The zero Timestamp leaves it to
// the server's clock, which keeps 0 free to be a real time.
type Timestamp struct {
	// Millis is not negative. By custom it counts from the Unix epoch.
	Millis int64
	Set    bool
}

// At returns a Timestamp that is set.
func At(millis int64) Timestamp { return Timestamp{Millis: millis, Set: true} }

// Durability says how far a write must get into the server's log before it is
// acknowledged.
type Durability uint8

// The levels, from the table's own and then from weakest to strongest.
const (
	DefaultDurability Durability = iota
	SkipWAL                      // not logged, so a crash loses it
	AsyncWAL                     // logged after the reply
	SyncWAL                      // handed to the file system
	FsyncWAL                     // forced to disk
)

// A Mutation is a change to one row, applied atomically. No call keeps or
// alters a Mutation, so it can be reused once the call has returned.
type Mutation struct {
	Kind       Kind
	Durability Durability
	Key        string
	// Edits are the columns to change. A delete with none removes the whole row.
	Edits []Edit

	// Timestamp is for the edits of a put or a delete that have none, and for the
	// delete of a whole row.
	Timestamp Timestamp
	// TTL, unless it is zero, makes the written cells expire that long after their
	// timestamps. It cannot outlast the family's own.
	TTL time.Duration
	// TimeRange limits the versions that an increment or append builds on.
	TimeRange  TimeRange
	Attributes Attributes
	// Priority places the request in the server's queues. Zero is normal.
	Priority int
}

// An Edit is a Mutation's change to one column or, in a delete, one family.
type Edit struct {
	Column string
	Value  []byte
	// Timestamp is a put's version. A delete removes the versions up to it, and
	// goes on hiding any that are put later, until a major compaction.
	Timestamp Timestamp
	// OneVersion makes a delete remove only the version at Timestamp or, without
	// one, a column's newest.
	OneVersion bool
}

// NewPut starts a put. Add its values with [Mutation.Set].
func NewPut(key string) *Mutation { return &Mutation{Kind: KindPut, Key: key} }

// NewDelete returns a delete of every version of the given families and
// columns, or of the whole row if none is given.
func NewDelete(key string, columns ...string) *Mutation {
	m := &Mutation{Kind: KindDelete, Key: key, Edits: make([]Edit, len(columns))}
	for i, column := range columns {
		m.Edits[i].Column = column
	}
	return m
}

// NewDeleteVersion returns a delete of one version of a column, or of every
// column of a family.
func NewDeleteVersion(key, column string, millis int64) *Mutation {
	return &Mutation{Kind: KindDelete, Key: key, Edits: []Edit{{Column: column, Timestamp: At(millis), OneVersion: true}}}
}

// NewDeleteNewest returns a delete of a column's newest version, which uncovers
// the one before. It is never sent twice.
func NewDeleteNewest(key, column string) *Mutation {
	return &Mutation{Kind: KindDelete, Key: key, Edits: []Edit{{Column: column, OneVersion: true}}}
}

// NewIncrement starts an increment. Add its amounts with [Mutation.Add].
func NewIncrement(key string) *Mutation { return &Mutation{Kind: KindIncrement, Key: key} }

// NewAppend starts an append. Add its bytes with [Mutation.Set].
func NewAppend(key string) *Mutation { return &Mutation{Kind: KindAppend, Key: key} }

// Set adds a value to a put or an append and returns m. It does not copy the value.
func (m *Mutation) Set(column string, value []byte) *Mutation {
	m.Edits = append(m.Edits, Edit{Column: column, Value: value})
	return m
}

// SetAll is Set for each of the values.
func (m *Mutation) SetAll(values Values) *Mutation {
	first := len(m.Edits)
	m.Edits = slices.Grow(m.Edits, len(values))
	for column, value := range values {
		m.Set(column, value)
	}
	// A server stores cells faster in order.
	slices.SortFunc(m.Edits[first:], func(a, b Edit) int { return strings.Compare(a.Column, b.Column) })
	return m
}

// SetAt is Set for a version with its own timestamp.
func (m *Mutation) SetAt(column string, millis int64, value []byte) *Mutation {
	m.Edits = append(m.Edits, Edit{Column: column, Value: value, Timestamp: At(millis)})
	return m
}

// Add adds an amount to an increment and returns m.
func (m *Mutation) Add(column string, amount int64) *Mutation {
	return m.Set(column, jbytes.Int64(amount))
}

// At sets the mutation's Timestamp and returns m.
func (m *Mutation) At(millis int64) *Mutation {
	m.Timestamp = At(millis)
	return m
}

// TimestampOf returns the timestamp that applies to one of m's edits.
func (m *Mutation) TimestampOf(e Edit) Timestamp {
	if e.Timestamp.Set {
		return e.Timestamp
	}
	return m.Timestamp
}

// A Result is the outcome of a Mutation.
type Result struct {
	// Row holds the new values after an increment or an append.
	Row Row
	// Err is nil if the mutation was applied.
	Err error
}
