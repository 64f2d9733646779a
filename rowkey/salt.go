package rowkey

import (
	"fmt"

	"github.com/remora-hbase/remora/hbase"
)

// A Salt spreads neighbouring keys over buckets, so that rising keys do not all
// land on one region. It puts the bucket's number before the key, as one byte.
// A table's number of buckets can never change. The zero Salt has one bucket.
type Salt struct{ last byte }

// NewSalt returns a Salt with 1 to 256 buckets.
func NewSalt(buckets int) (Salt, error) {
	if buckets < 1 || buckets > 256 {
		return Salt{}, fmt.Errorf("%w: a salt has 1 to 256 buckets, not %d", hbase.ErrInvalid, buckets)
	}
	return Salt{byte(buckets - 1)}, nil
}

// MustSalt is NewSalt for a constant, and panics if that is out of range.
func MustSalt(buckets int) Salt {
	s, err := NewSalt(buckets)
	if err != nil {
		panic(err)
	}
	return s
}

// Buckets returns the number of buckets.
func (s Salt) Buckets() int { return int(s.last) + 1 }

func bucket(i int) string { return string([]byte{byte(i)}) }

// Key returns the stored form of a key. In Java its bucket is
// Math.abs(Arrays.hashCode(key) % buckets).
func (s Salt) Key(key string) string {
	hash := int32(1)
	for _, b := range []byte(key) {
		hash = 31*hash + int32(int8(b))
	}
	n := int(hash) % s.Buckets()
	return bucket(max(n, -n)) + key
}

// Strip returns the key that Key was given.
func (s Salt) Strip(stored string) (string, error) {
	if stored == "" || s.Key(stored[1:])[0] != stored[0] {
		return "", fmt.Errorf("key %.100q was not salted into %d buckets", stored, s.Buckets())
	}
	return stored[1:], nil
}

// SplitKeys returns the keys that give a new table one region for each bucket.
func (s Salt) SplitKeys() (keys []string) {
	for i := 1; i < s.Buckets(); i++ {
		keys = append(keys, bucket(i))
	}
	return keys
}
