package bench

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
)

// The benchmark's table. bench/compare/java/Peer.java has the same rules.
const (
	Table       = "remora_bench"
	Family      = "d"
	DefaultRows = 500_000
	regions     = 32
	keySize     = 16
	valueSize   = 25
)

// Qualifiers are the columns of every row.
var Qualifiers = [...]string{"a", "b", "c", "d"}

// Key returns the key of row i. Keys spread evenly over the regions.
func Key(i int) string {
	var raw [keySize / 2]byte
	var text [keySize]byte
	binary.BigEndian.PutUint64(raw[:], uint64(i+1)*0x9E3779B97F4A7C15)
	hex.Encode(text[:], raw[:])
	return string(text[:])
}

func splitKeys() (keys []string) {
	for i := 1; i < regions; i++ {
		keys = append(keys, fmt.Sprintf("%02x", i*256/regions))
	}
	return keys
}

// Values is the cells of one row. Each is the key, padded with its qualifier, so
// a put changes no answer and every read can be checked.
type Values [len(Qualifiers)][valueSize]byte

func (v *Values) fill(key string) {
	for i := range v {
		for j := copy(v[i][:], key); j < valueSize; j++ {
			v[i][j] = Qualifiers[i][0]
		}
	}
}

// A Row is what is checked of a row that was read.
type Row struct {
	Cells int
	// Last is the value of the last cell.
	Last []byte
}

// key returns the key that a row's values were made from, or nil if they were
// not made from any.
func (r Row) key() []byte {
	if r.Cells != len(Qualifiers) || len(r.Last) != valueSize || r.Last[valueSize-1] != Qualifiers[r.Cells-1][0] {
		return nil
	}
	return r.Last[:keySize]
}

func (r Row) check(key string) error {
	if string(r.key()) != key {
		return fmt.Errorf("wrong result for row %s: %d cells, the last %q", key, r.Cells, r.Last)
	}
	return nil
}
