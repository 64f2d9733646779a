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
func Create(ctx context.Context, client *remora.Client, shape Shape) error {
	family := hbase.Family{Name: Family}
	if shape.NoCache {
		family.Attributes = map[string]string{"BLOCKCACHE": "false"}
	}
	err := admin.New(client).CreateTable(ctx, hbase.TableSchema{Name: Table, Families: []hbase.Family{family}}, shape.splitKeys()...)
	if errors.Is(err, hbase.ErrTableExists) {
		return fmt.Errorf("%w; pass --reuse, or drop it", err)
	}
	return err
}

// Fill writes the table's rows.
func Fill(ctx context.Context, client Client, shape Shape) error {
	step := min(4*batchRows, 1+(8<<20)/(shape.Columns*shape.ValueSize))
	var values [][]byte
	for first := 0; first < shape.Rows; first += step {
		keys := make([]string, min(step, shape.Rows-first))
		for i := range keys {
			keys[i] = Key(first + i)
		}
		values = shape.values(values, keys)
		if err := client.PutMany(ctx, keys, values); err != nil {
			return err
		}
	}
	return nil
}

// Load creates the table, fills it, and flushes it to files.
func Load(ctx context.Context, client *remora.Client, shape Shape) error {
	if err := Create(ctx, client, shape); err != nil {
		return err
	}
	if err := Fill(ctx, NewRemora(client, shape), shape); err != nil {
		return err
	}
	return admin.New(client).Flush(ctx, Table)
}
