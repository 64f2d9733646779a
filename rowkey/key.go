// Package rowkey builds and reads composite, salted and reversed-time row keys.
//
// Keys sort by their first part, then by their second, and so on. The key of the
// leading parts is a prefix for a scan:
//
//	user := rowkey.New().Text(name)
//	key := user.ReverseTime(when).String()     // newest first
//	scan := hbase.Scan{Prefix: user.String()}  // only this user, never "name2"
package rowkey

import (
	"math"
	"strings"
	"time"

	"github.com/remora-hbase/remora/jbytes"
)

// A Key is a row key, or the start of one. Each method returns a longer Key, and
// leaves its receiver as it was.
type Key struct{ bytes string }

// New returns the empty Key.
func New() Key { return Key{} }

// String returns the key's bytes.
func (k Key) String() string { return k.bytes }

// Raw adds bytes as they are. That suits a part of fixed length, the last part,
// or a layout that Java code has set.
func (k Key) Raw(bytes string) Key { return Key{k.bytes + bytes} }

const (
	escapedZero = "\x00\xff"
	terminator  = "\x00\x01"
)

// Text adds any bytes, of any length. It writes 00 as 00 FF and ends with 00 01,
// so no text can run into the next part or sort among another's rows.
func (k Key) Text(text string) Key {
	return k.Raw(strings.ReplaceAll(text, "\x00", escapedZero) + terminator)
}

// Uint32 adds four bytes. They are Java's for an int that is not negative.
func (k Key) Uint32(v uint32) Key { return k.Raw(string(jbytes.Int32(int32(v)))) }

// Uint64 adds eight bytes. They are Java's for a long that is not negative.
func (k Key) Uint64(v uint64) Key { return k.Raw(string(jbytes.Int64(int64(v)))) }

const signBit = 1 << 63

// Int64 adds eight bytes with the sign bit flipped, so that negative numbers come
// first.
func (k Key) Int64(v int64) Key { return k.Uint64(uint64(v) ^ signBit) }

// Time adds a time as Int64 of its Unix milliseconds, so the oldest comes first.
func (k Key) Time(t time.Time) Key { return k.Int64(t.UnixMilli()) }

// ReverseTime adds Long.MAX_VALUE minus a time's Unix milliseconds, as Java code
// does, so the newest comes first.
func (k Key) ReverseTime(t time.Time) Key { return k.Uint64(math.MaxInt64 - uint64(t.UnixMilli())) }
