package bench

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"sync/atomic"
)

// counters is how many rows a caller increments.
const counters = 256

// A caller is one goroutine's state.
type caller struct {
	client Client
	Shape
	unordered bool
	zipfRange float64
	// ops, unless it is nil, counts the operations that are complete.
	ops *atomic.Int64

	// The rows after own are this caller's alone. It has written the first few, or has
	// incremented them in turn.
	own, inserted, increments int

	keys    []string
	got     []Row
	buffers [][]byte
}

func newCaller(client Client, opts Options) *caller {
	return &caller{
		client: client, Shape: opts.Shape, unordered: opts.Parallel > 1,
		zipfRange: math.Pow(float64(opts.Rows+1), 1-zipfSkew) - 1, own: opts.Rows + rand.IntN(math.MaxInt/2),
	}
}

// count adds operations, and passes on their error.
func (c *caller) count(ops int, err error) error {
	if c.ops != nil {
		c.ops.Add(int64(ops))
	}
	return err
}

func (c *caller) draw(n int) {
	c.keys = c.keys[:0]
	for range n {
		c.keys = append(c.keys, Key(uniform(c)))
	}
}

func (c *caller) value(key string) []byte {
	c.buffers = c.values(c.buffers, []string{key})
	return c.buffers[0]
}

func (c *caller) get(ctx context.Context, key string) error {
	row, err := c.client.Get(ctx, key)
	if err != nil {
		return err
	}
	return c.checkRow(row, key)
}

func (c *caller) put(ctx context.Context, key string) error {
	return c.client.Put(ctx, key, c.value(key))
}

func (c *caller) readThenWrite(ctx context.Context) error {
	key := Key(zipfian(c))
	if err := c.get(ctx, key); err != nil {
		return err
	}
	return c.count(1, c.put(ctx, key))
}

func (c *caller) putIfEqual(ctx context.Context) error {
	key := Key(uniform(c))
	applied, err := c.client.PutIfEqual(ctx, key, c.value(key))
	if err == nil && !applied {
		err = fmt.Errorf("wrong result for row %s: its condition did not hold", key)
	}
	return c.count(1, err)
}

func (c *caller) increment(ctx context.Context) error {
	key, want := Key(c.own+c.increments%counters), int64(1+c.increments/counters)
	got, err := c.client.Increment(ctx, key)
	if c.increments++; err == nil && got != want {
		err = fmt.Errorf("wrong result for counter %s: %d, and not %d", key, got, want)
	}
	return c.count(1, err)
}

func (c *caller) getMany(ctx context.Context) error {
	c.draw(listRows)
	c.got = append(c.got[:0], make([]Row, listRows)...)
	err := c.client.GetMany(ctx, c.keys, c.got)
	for i := 0; i < listRows && err == nil; i++ {
		err = c.checkRow(c.got[i], c.keys[i])
	}
	return c.count(listRows, err)
}

func (c *caller) putMany(ctx context.Context) error {
	c.draw(batchRows)
	c.buffers = c.values(c.buffers, c.keys)
	return c.count(batchRows, c.client.PutMany(ctx, c.keys, c.buffers))
}

func (c *caller) scanAll(ctx context.Context) error { return c.scan(ctx, "", 0) }

// scan counts the rows of a full scan as they come.
func (c *caller) scan(ctx context.Context, start string, limit int) error {
	var last []byte
	// A count in steps of a power of two costs no division.
	seen, wrong, stride := 0, 0, 1<<bits.Len(uint(c.Rows>>12))
	err := c.client.Scan(ctx, start, limit, func(row Row) {
		key := c.keyOf(row)
		if key == nil || string(key) <= string(last) && (!c.unordered || limit > 0) || seen == 0 && start != "" && c.checkRow(row, start) != nil {
			wrong++
		}
		last = append(last[:0], key...)
		if seen++; limit == 0 && seen&(stride-1) == 0 {
			_ = c.count(stride, nil)
		}
	})
	if limit == 0 {
		_ = c.count(seen%stride, nil)
	}
	// A short scan that starts near the table's end runs out of rows.
	nearEnd := limit > 0 && seen > 0 && seen < limit && (start >= "f" || c.Rows < 32*limit)
	if want := cmp.Or(limit, c.Rows); err == nil && (wrong > 0 || seen != want && !nearEnd) {
		return fmt.Errorf("wrong result for a scan from %q: %d rows of %d, %d of them damaged or out of order", start, seen, want, wrong)
	}
	return err
}
