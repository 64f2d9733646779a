package rowkey

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"time"
)

// A Reader takes a key apart. Call its methods in the order that built the key,
// and then Err. After a fault they return zero values.
type Reader struct {
	key, rest string
	err       error
}

// Read starts reading a key.
func Read(key string) *Reader { return &Reader{key: key, rest: key} }

// Err returns the first fault, or an error if part of the key is unread.
func (r *Reader) Err() error {
	if r.rest != "" {
		r.fail("there is more than was read")
	}
	return r.err
}

func (r *Reader) fail(why string) {
	if r.err == nil {
		r.err = fmt.Errorf("key %.100q, at byte %d: %s", r.key, len(r.key)-len(r.rest), why)
	}
	r.rest = ""
}

// Raw reads n bytes.
func (r *Reader) Raw(n int) (bytes string) {
	if n < 0 || n > len(r.rest) {
		r.fail(fmt.Sprintf("%d bytes are wanted and %d are left", n, len(r.rest)))
		return ""
	}
	bytes, r.rest = r.rest[:n], r.rest[n:]
	return bytes
}

// Rest reads all that is left.
func (r *Reader) Rest() string { return r.Raw(len(r.rest)) }

// Text reads what Key.Text wrote.
func (r *Reader) Text() string {
	text, rest, found := strings.Cut(r.rest, terminator)
	if !found || strings.Count(text, "\x00") != strings.Count(text, escapedZero) {
		r.fail("this is not a text part")
		return ""
	}
	r.rest = rest
	return strings.ReplaceAll(text, escapedZero, "\x00")
}

// number reads n bytes, and returns zero, which the caller maps to its own zero
// value, after a fault.
func (r *Reader) number(n int, zero uint64) uint64 {
	var b [8]byte
	if copy(b[8-n:], r.Raw(n)); r.err != nil {
		return zero
	}
	return binary.BigEndian.Uint64(b[:])
}

// Uint32 reads what Key.Uint32 wrote.
func (r *Reader) Uint32() uint32 { return uint32(r.number(4, 0)) }

// Uint64 reads what Key.Uint64 wrote.
func (r *Reader) Uint64() uint64 { return r.number(8, 0) }

// Int64 reads what Key.Int64 wrote.
func (r *Reader) Int64() int64 { return int64(r.number(8, signBit) ^ signBit) }

// Time reads what Key.Time wrote, in UTC.
func (r *Reader) Time() time.Time { return r.time(r.Int64()) }

// ReverseTime reads what Key.ReverseTime wrote, in UTC.
func (r *Reader) ReverseTime() time.Time { return r.time(int64(math.MaxInt64 - r.Uint64())) }

func (r *Reader) time(millis int64) time.Time {
	if r.err != nil {
		return time.Time{}
	}
	return time.UnixMilli(millis).UTC()
}
