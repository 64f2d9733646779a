// Package record is the form in which a writer holds a put or a delete, in memory and
// in its journal. docs/writer.md describes it.
package record

import (
	"encoding/binary"
	"errors"
	"time"
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/remora-hbase/remora/hbase"
)

// The flags of a record, and of an edit.
const (
	isDelete = 1 << iota
	ownStamp
	oneVersion
)

// Overhead is what a writer holds for each record beside its bytes.
const Overhead = 80

// Size returns the length of a put's record, if it has no options.
func Size(key, columns, column int, value func(i int) int) int {
	const flags, durability, stamp, ttl, priority, attributes = 1, 1, 8, 1, 1, 1
	size := flags + durability + stamp + ttl + priority + attributes + protowire.SizeBytes(key) + protowire.SizeVarint(uint64(columns))
	for i := range columns {
		size += flags + protowire.SizeBytes(column) + protowire.SizeBytes(value(i))
	}
	return size
}

// Append appends the record of a mutation that has been checked. The stamp is for a
// mutation that has no timestamp of its own.
func Append(b []byte, m *hbase.Mutation, stamp int64) []byte {
	var flags byte
	if m.Kind == hbase.KindDelete {
		flags = isDelete
	}
	if m.Timestamp.Set {
		flags, stamp = flags|ownStamp, m.Timestamp.Millis
	}
	b = binary.BigEndian.AppendUint64(append(b, flags, byte(m.Durability)), uint64(stamp))
	b = protowire.AppendVarint(protowire.AppendVarint(protowire.AppendString(b, m.Key), uint64(m.TTL.Milliseconds())), uint64(m.Priority))
	b = protowire.AppendVarint(b, uint64(len(m.Attributes)))
	for name, value := range m.Attributes {
		b = protowire.AppendBytes(protowire.AppendString(b, name), value)
	}
	b = protowire.AppendVarint(b, uint64(len(m.Edits)))
	for i := range m.Edits {
		e := &m.Edits[i]
		if flags = 0; e.OneVersion {
			flags = oneVersion
		}
		if e.Timestamp.Set {
			b = binary.BigEndian.AppendUint64(append(b, flags|ownStamp), uint64(e.Timestamp.Millis))
		} else {
			b = append(b, flags)
		}
		b = protowire.AppendBytes(protowire.AppendString(b, e.Column), e.Value)
	}
	return b
}

var errMalformed = errors.New("a record is malformed")

// A reader gives zeros once it has failed.
type reader struct {
	rest []byte
	bad  bool
}

func (r *reader) take(n uint64) []byte {
	if n > uint64(len(r.rest)) {
		r.rest, r.bad = nil, true
		return make([]byte, 8)
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

func (r *reader) number() uint64 {
	v, n := protowire.ConsumeVarint(r.rest)
	r.take(uint64(n)) // an error is negative, and so too long
	return v
}

func (r *reader) stamp() hbase.Timestamp { return hbase.At(int64(binary.BigEndian.Uint64(r.take(8)))) }

func (r *reader) text() string {
	b := r.take(r.number())
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// Decode sets m, reusing its Edits. Its strings and values point into b, which must not
// change while they are in use. It returns the writer's stamp, if the record has one.
//
// Each edit is given its timestamp, so that the writes to a row can be folded together.
func Decode(b []byte, m *hbase.Mutation) (stamp hbase.Timestamp, _ error) {
	r := reader{rest: b}
	head := r.take(2)
	*m = hbase.Mutation{Kind: hbase.KindPut, Durability: hbase.Durability(head[1]), Edits: m.Edits[:0]}
	if head[0]&isDelete != 0 {
		m.Kind = hbase.KindDelete
	}
	stamp, m.Key = r.stamp(), r.text()
	m.TTL, m.Priority = time.Duration(r.number())*time.Millisecond, int(r.number())
	for n := r.number(); n > 0 && !r.bad; n-- {
		if m.Attributes == nil {
			m.Attributes = hbase.Attributes{}
		}
		name := r.text()
		m.Attributes[name] = r.take(r.number())
	}
	for n := r.number(); n > 0 && !r.bad; n-- {
		flags := r.take(1)[0]
		e := hbase.Edit{Timestamp: stamp, OneVersion: flags&oneVersion != 0}
		if flags&ownStamp != 0 {
			e.Timestamp = r.stamp()
		}
		if e.Column, e.Value = r.text(), r.take(r.number()); m.Kind == hbase.KindDelete {
			e.Value = nil
		}
		m.Edits = append(m.Edits, e)
	}
	if len(m.Edits) == 0 {
		m.Timestamp = stamp
	}
	if head[0]&ownStamp != 0 {
		stamp = hbase.Timestamp{}
	}
	if r.bad || len(r.rest) > 0 {
		return stamp, errMalformed
	}
	return stamp, nil
}
