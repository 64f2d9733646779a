package bench

import (
	"context"
	"fmt"

	"github.com/remora-hbase/remora/typed"
)

type record struct {
	Key string `hbase:",key"`
	A   string `hbase:"d:a"`
	B   string `hbase:"d:b"`
	C   []byte `hbase:"d:c"`
	D   []byte `hbase:"d:d"`
}

func (r *record) summary() Row {
	if min(len(r.A), len(r.B), len(r.C)) != len(r.D) {
		return Row{}
	}
	return Row{Usual.Columns, r.D}
}

type typedClient struct {
	*Remora
	records *typed.Table[record]
}

// Typed returns a Client whose gets and scans decode each row into a struct.
func (c *Remora) Typed() (Client, error) {
	if c.shape.Columns != Usual.Columns {
		return nil, fmt.Errorf("--typed needs rows of %d columns", Usual.Columns)
	}
	records, err := typed.NewTable[record](c.table)
	return typedClient{c, records}, err
}

func (c typedClient) Get(ctx context.Context, key string) (Row, error) {
	r, err := c.records.Get(ctx, key)
	return r.summary(), err
}

func (c typedClient) Scan(ctx context.Context, start string, limit int, visit func(Row)) error {
	for r, err := range c.records.Scan(ctx, c.scanOf(start, limit)) {
		if err != nil {
			return err
		}
		visit(r.summary())
	}
	return nil
}
