package bench

import (
	"context"
	"slices"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
)

// Remora is the Client that uses Remora's public API.
type Remora struct {
	// Parallel is how many regions a full scan reads at once.
	Parallel int
	// Borrowed makes scans use ScanBorrowed.
	Borrowed bool

	table   *remora.Table
	shape   Shape
	columns []string
}

// NewRemora returns a Client for a table of the given shape.
func NewRemora(client *remora.Client, shape Shape) *Remora {
	c := &Remora{table: client.Table(Table), shape: shape}
	for _, qualifier := range shape.Qualifiers() {
		c.columns = append(c.columns, Family+":"+qualifier)
	}
	return c
}

func summary(row hbase.Row) Row {
	if len(row.Cells) == 0 {
		return Row{}
	}
	return Row{len(row.Cells), row.Cells[len(row.Cells)-1].Value}
}

// Get implements Client.
func (c *Remora) Get(ctx context.Context, key string) (Row, error) {
	row, err := c.table.Get(ctx, key)
	return summary(row), err
}

// GetMany implements Client.
func (c *Remora) GetMany(ctx context.Context, keys []string, rows []Row) error {
	byKey, err := c.table.GetMany(ctx, keys)
	for i, key := range keys {
		rows[i] = summary(byKey[key])
	}
	return err
}

// Put implements Client.
func (c *Remora) Put(ctx context.Context, key string, value []byte) error {
	values := make(hbase.Values, len(c.columns))
	for _, column := range c.columns {
		values[column] = value
	}
	return c.table.Put(ctx, key, values)
}

// setPut makes m a put, reusing its memory.
func (c *Remora) setPut(m *hbase.Mutation, key string, value []byte) *hbase.Mutation {
	m.Kind, m.Key, m.Edits = hbase.KindPut, key, slices.Grow(m.Edits[:0], len(c.columns))
	for _, column := range c.columns {
		m.Set(column, value)
	}
	return m
}

// PutMany implements Client.
func (c *Remora) PutMany(ctx context.Context, keys []string, values [][]byte) error {
	puts := make([]*hbase.Mutation, len(keys))
	for i, key := range keys {
		puts[i] = c.setPut(new(hbase.Mutation), key, values[i])
	}
	_, err := c.table.Batch(ctx, puts...)
	return err
}

// PutIfEqual implements Client.
func (c *Remora) PutIfEqual(ctx context.Context, key string, value []byte) (bool, error) {
	return c.table.CheckAndMutate(ctx, hbase.IfEqual(c.columns[0], value), c.setPut(new(hbase.Mutation), key, value))
}

// Increment implements Client.
func (c *Remora) Increment(ctx context.Context, key string) (int64, error) {
	return c.table.Increment(ctx, key, c.columns[0], 1)
}

func (c *Remora) scanOf(start string, limit int) hbase.Scan {
	if limit > 0 {
		return hbase.Scan{Start: start, Limit: limit}
	}
	return hbase.Scan{Parallel: c.Parallel}
}

// Scan implements Client.
func (c *Remora) Scan(ctx context.Context, start string, limit int, visit func(Row)) error {
	if c.Borrowed {
		for view, err := range c.table.ScanBorrowed(ctx, c.scanOf(start, limit)) {
			if err != nil {
				return err
			}
			visit(Row{view.Len(), view.Cell(view.Len() - 1).Value})
		}
		return nil
	}
	for row, err := range c.table.Scan(ctx, c.scanOf(start, limit)) {
		if err != nil {
			return err
		}
		visit(summary(row))
	}
	return nil
}
