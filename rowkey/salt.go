package rowkey

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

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

func (s Salt) buckets() int { return int(s.last) + 1 }

func bucket(i int) string { return string([]byte{byte(i)}) }

// Key returns the stored form of a key. In Java its bucket is
// Math.abs(Arrays.hashCode(key) % buckets).
func (s Salt) Key(key string) string {
	hash := int32(1)
	for _, b := range []byte(key) {
		hash = 31*hash + int32(int8(b))
	}
	n := int(hash) % s.buckets()
	return bucket(max(n, -n)) + key
}

// Strip returns the key that Key was given.
func (s Salt) Strip(stored string) (string, error) {
	if stored == "" || s.Key(stored[1:])[0] != stored[0] {
		return "", fmt.Errorf("key %.100q was not salted into %d buckets", stored, s.buckets())
	}
	return stored[1:], nil
}

// SplitKeys returns the keys that give a new table one region for each bucket.
func (s Salt) SplitKeys() (keys []string) {
	for i := 1; i < s.buckets(); i++ {
		keys = append(keys, bucket(i))
	}
	return keys
}

// A Scanner is a *remora.Table.
type Scanner interface {
	Scan(context.Context, hbase.Scan) iter.Seq2[hbase.Row, error]
}

// Scan reads a range of unsalted keys from every bucket, and yields the rows in
// order, with their salt stripped. It holds a scan open for each bucket. Filters
// see the stored keys.
func (s Salt) Scan(ctx context.Context, table Scanner, scan hbase.Scan) iter.Seq2[hbase.Row, error] {
	return func(yield func(hbase.Row, error) bool) {
		m := merge{salt: s, reverse: scan.Reverse}
		var err error
		for i := 0; i < s.buckets() && err == nil; i++ {
			next, stop := iter.Pull2(table.Scan(ctx, within(bucket(i), scan)))
			defer stop()
			err = m.pull(next)
		}
		for rows := 1; err == nil && len(m.heads) > 0; rows++ {
			first := m.heads[len(m.heads)-1]
			if !yield(first.row, nil) || rows == scan.Limit {
				return
			}
			m.heads = m.heads[:len(m.heads)-1]
			err = m.pull(first.next)
		}
		if err != nil {
			yield(hbase.Row{}, err)
		}
	}
}

func within(bucket string, scan hbase.Scan) hbase.Scan {
	scan.Prefix, scan.Parallel = bucket+scan.Prefix, 0
	for _, bound := range []*string{&scan.Start, &scan.Stop} {
		if *bound != "" {
			*bound = bucket + *bound
		}
	}
	return scan
}

// A merge holds each bucket's next row, with the one to yield first at the end.
type merge struct {
	salt    Salt
	reverse bool
	heads   []head
}

type head struct {
	row  hbase.Row
	next func() (hbase.Row, error, bool)
}

func (m *merge) pull(next func() (hbase.Row, error, bool)) error {
	row, err, ok := next()
	if !ok {
		return nil
	}
	key, stripErr := m.salt.Strip(row.Key)
	if err := cmp.Or(err, stripErr); err != nil {
		return err
	}
	row.Key = key
	i, _ := slices.BinarySearchFunc(m.heads, key, func(h head, key string) int {
		if m.reverse {
			return strings.Compare(h.row.Key, key)
		}
		return strings.Compare(key, h.row.Key)
	})
	m.heads = slices.Insert(m.heads, i, head{row, next})
	return nil
}
