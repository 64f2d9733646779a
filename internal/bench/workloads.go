package bench

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
)

// Workloads are the names that Options.Workload can have.
var Workloads = []string{"get", "put", "mget", "load", "scan", "short-scan", "mixed"}

// Rows in one call of mget, load and short-scan.
const (
	listRows  = 100
	batchRows = 1000
	shortRows = 50
)

// A Client is an HBase client under test, bound to Table.
type Client interface {
	Get(ctx context.Context, key string) (Row, error)
	// GetMany answers keys[i] in rows[i].
	GetMany(ctx context.Context, keys []string, rows []Row) error
	Put(ctx context.Context, key string, values *Values) error
	PutMany(ctx context.Context, keys []string, values []Values) error
	// Scan visits rows from start, up to limit unless that is zero.
	Scan(ctx context.Context, start string, limit int, visit func(Row)) error
}

// A caller is one goroutine's state.
type caller struct {
	client         Client
	rows, parallel int
	// count adds operations that are complete.
	count func(ops int)

	keys   []string
	got    []Row
	values []Values
}

func (c *caller) draw(n int) {
	c.keys = c.keys[:0]
	for range n {
		c.keys = append(c.keys, Key(rand.IntN(c.rows)))
	}
}

func (c *caller) drawValues(n int) {
	c.draw(n)
	if len(c.values) != n {
		c.values = make([]Values, n)
	}
	for i, key := range c.keys {
		c.values[i].fill(key)
	}
}

// call makes one call of a workload, and checks its result.
func (c *caller) call(ctx context.Context, workload string) (err error) {
	if workload == "mixed" {
		workload = [...]string{"get", "put"}[rand.IntN(2)]
	}
	switch workload {
	case "get":
		c.draw(1)
		var row Row
		if row, err = c.client.Get(ctx, c.keys[0]); err == nil {
			err = row.check(c.keys[0])
		}
	case "put":
		c.drawValues(1)
		err = c.client.Put(ctx, c.keys[0], &c.values[0])
	case "mget":
		c.draw(listRows)
		c.got = append(c.got[:0], make([]Row, listRows)...)
		err = c.client.GetMany(ctx, c.keys, c.got)
		for i := 0; i < listRows && err == nil; i++ {
			err = c.got[i].check(c.keys[i])
		}
	case "load":
		c.drawValues(batchRows)
		err = c.client.PutMany(ctx, c.keys, c.values)
	case "short-scan":
		c.draw(1)
		err = c.scan(ctx, c.keys[0], shortRows)
	case "scan":
		c.keys = nil // its rows are counted as they come
		err = c.scan(ctx, "", 0)
	}
	c.count(len(c.keys))
	return err
}

func (c *caller) scan(ctx context.Context, start string, limit int) error {
	var last []byte
	seen, wrong := 0, 0
	err := c.client.Scan(ctx, start, limit, func(row Row) {
		key := row.key()
		if key == nil || string(key) <= string(last) && (c.parallel <= 1 || limit > 0) || seen == 0 && start != "" && string(key) != start {
			wrong++
		}
		last = append(last[:0], key...)
		if seen++; limit == 0 && seen%batchRows == 0 {
			c.count(batchRows)
		}
	})
	if limit == 0 {
		c.count(seen % batchRows)
	}
	// A short scan that starts near the table's end runs out of rows.
	nearEnd := limit > 0 && seen > 0 && seen < limit && (start >= "f" || c.rows < 32*limit)
	if want := cmp.Or(limit, c.rows); err == nil && (wrong > 0 || seen != want && !nearEnd) {
		return fmt.Errorf("wrong result for a scan from %q: %d rows of %d, %d of them damaged or out of order", start, seen, want, wrong)
	}
	return err
}
