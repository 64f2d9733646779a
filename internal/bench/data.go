package bench

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
)

// The benchmark's table. bench/compare/java/Data.java has the same rules.
const (
	Table   = "remora_bench"
	Family  = "d"
	keySize = 16
	padding = 'x'
)

// A Shape describes the table. Every cell's value is its row's key, cut or padded to
// ValueSize, so a put changes no answer and every read can be checked.
type Shape struct {
	Rows, Regions, Columns, ValueSize int
	// NoCache keeps the table's blocks out of the servers' caches.
	NoCache bool
}

// Usual is the default Shape.
var Usual = Shape{Rows: 500_000, Regions: 32, Columns: 4, ValueSize: 25}

// WithRows returns the shape with another number of rows.
func (s Shape) WithRows(rows int) Shape {
	s.Rows = rows
	return s
}

// A FlagSet is that of package flag or of pflag.
type FlagSet interface {
	IntVar(p *int, name string, value int, usage string)
	BoolVar(p *bool, name string, value bool, usage string)
}

// AddFlags lets flags set the shape.
func (s *Shape) AddFlags(flags FlagSet) {
	flags.IntVar(&s.Rows, "rows", Usual.Rows, "the table holds `N` rows")
	flags.IntVar(&s.Regions, "regions", Usual.Regions, "the table has `N` regions")
	flags.IntVar(&s.Columns, "columns", Usual.Columns, "a row has `N` cells")
	flags.IntVar(&s.ValueSize, "value-size", Usual.ValueSize, "a value has `N` bytes")
	flags.BoolVar(&s.NoCache, "no-cache", false, "the servers cache none of the table's blocks")
}

// Flags returns the flags of AddFlags that give this shape.
func (s Shape) Flags() []string {
	return []string{
		fmt.Sprint("--rows=", s.Rows), fmt.Sprint("--regions=", s.Regions), fmt.Sprint("--columns=", s.Columns),
		fmt.Sprint("--value-size=", s.ValueSize), fmt.Sprint("--no-cache=", s.NoCache),
	}
}

func (s Shape) check() error {
	// Ten digits of a key tell apart this many rows.
	const maxRows, minValue, maxRegions, maxRowSize = 1 << 30, 10, 1 << 16, 64 << 20
	switch {
	case s.Rows < 1 || s.Rows > maxRows:
		return fmt.Errorf("--rows %d is not between 1 and %d", s.Rows, maxRows)
	case s.Regions < 1 || s.Regions > maxRegions:
		return fmt.Errorf("--regions %d is not between 1 and %d", s.Regions, maxRegions)
	case s.ValueSize < minValue || s.Columns < 1 || s.Columns > maxRowSize/s.ValueSize:
		return fmt.Errorf("--columns %d, --value-size %d: a row needs a column, a value %d bytes, and a row's values at most %d",
			s.Columns, s.ValueSize, minValue, maxRowSize)
	}
	return nil
}

// Qualifiers returns the columns of every row, in order: a, b and so on, with as many
// letters as their number needs.
func (s Shape) Qualifiers() []string {
	names := make([]string, s.Columns)
	for i := range names {
		for n, left := i, max(s.Columns-1, 1); left > 0; n, left = n/26, left/26 {
			names[i] = string(rune('a'+n%26)) + names[i]
		}
	}
	return names
}

// Key returns the key of row i. Keys spread evenly over the regions.
func Key(i int) string {
	var raw [keySize / 2]byte
	var text [keySize]byte
	binary.BigEndian.PutUint64(raw[:], uint64(i+1)*0x9E3779B97F4A7C15)
	hex.Encode(text[:], raw[:])
	return string(text[:])
}

func (s Shape) splitKeys() (keys []string) {
	for i := 1; i < s.Regions; i++ {
		keys = append(keys, fmt.Sprintf("%04x", i<<16/s.Regions))
	}
	return keys
}

// values returns the value of each key, in the memory of old if that is enough.
func (s Shape) values(old [][]byte, keys []string) [][]byte {
	for i, key := range keys {
		if i == len(old) {
			old = append(old, bytes.Repeat([]byte{padding}, s.ValueSize))
		}
		copy(old[i], key)
	}
	return old
}

// A Row is what is checked of a row that was read.
type Row struct {
	Cells int
	// Last is the value of the last cell.
	Last []byte
}

// keyOf returns as much of its key as a row's values hold, or nil if it is not whole.
func (s Shape) keyOf(r Row) []byte {
	if r.Cells != s.Columns || len(r.Last) != s.ValueSize || s.ValueSize > keySize && r.Last[s.ValueSize-1] != padding {
		return nil
	}
	return r.Last[:min(keySize, s.ValueSize)]
}

func (s Shape) checkRow(r Row, key string) error {
	if string(s.keyOf(r)) != key[:min(len(key), s.ValueSize)] {
		return fmt.Errorf("wrong result for row %s: %d cells, the last %.100q", key, r.Cells, r.Last)
	}
	return nil
}
