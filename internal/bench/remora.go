package bench

import (
	"context"
	"errors"
	"fmt"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
)

// Create creates the empty table. It never touches one that exists.
func Create(ctx context.Context, client *remora.Client) error {
	schema := hbase.TableSchema{Name: Table, Families: []hbase.Family{{Name: Family}}}
	err := admin.New(client).CreateTable(ctx, schema, splitKeys()...)
	if errors.Is(err, hbase.ErrTableExists) {
		return fmt.Errorf("%w; pass --reuse, or drop it", err)
	}
	return err
}

// Fill writes the table's rows.
func Fill(ctx context.Context, client Client, rows int) error {
	const step = 4 * batchRows
	values := make([]Values, step)
	for first := 0; first < rows; first += step {
		var keys []string
		for i := range min(step, rows-first) {
			keys = append(keys, Key(first+i))
			values[i].fill(keys[i])
		}
		if err := client.PutMany(ctx, keys, values); err != nil {
			return err
		}
	}
	return nil
}

type remoraClient struct {
	table    *remora.Table
	parallel int
}

// Remora returns the Client that uses Remora's public API, with the given
// parallelism for a full scan.
func Remora(client *remora.Client, parallel int) Client {
	return remoraClient{client.Table(Table), parallel}
}

func (c remoraClient) scanOf(start string, limit int) hbase.Scan {
	if limit > 0 {
		return hbase.Scan{Start: start, Limit: limit}
	}
	return hbase.Scan{Parallel: c.parallel}
}

func summary(row hbase.Row) Row {
	if len(row.Cells) == 0 {
		return Row{}
	}
	return Row{len(row.Cells), row.Cells[len(row.Cells)-1].Value}
}

func (c remoraClient) Get(ctx context.Context, key string) (Row, error) {
	row, err := c.table.Get(ctx, key)
	return summary(row), err
}

func (c remoraClient) GetMany(ctx context.Context, keys []string, rows []Row) error {
	byKey, err := c.table.GetMany(ctx, keys)
	for i, key := range keys {
		rows[i] = summary(byKey[key])
	}
	return err
}

func (c remoraClient) Put(ctx context.Context, key string, v *Values) error {
	return c.table.Put(ctx, key, hbase.Values{"d:a": v[0][:], "d:b": v[1][:], "d:c": v[2][:], "d:d": v[3][:]})
}

func (c remoraClient) PutMany(ctx context.Context, keys []string, values []Values) error {
	puts := make([]*hbase.Mutation, len(keys))
	for i, key := range keys {
		v := &values[i]
		puts[i] = hbase.NewPut(key).Set("d:a", v[0][:]).Set("d:b", v[1][:]).Set("d:c", v[2][:]).Set("d:d", v[3][:])
	}
	_, err := c.table.Batch(ctx, puts...)
	return err
}

func (c remoraClient) Scan(ctx context.Context, start string, limit int, visit func(Row)) error {
	for row, err := range c.table.Scan(ctx, c.scanOf(start, limit)) {
		if err != nil {
			return err
		}
		visit(summary(row))
	}
	return nil
}
