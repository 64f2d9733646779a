package bench

import (
	"context"

	"github.com/remora-hbase/remora"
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
	if min(len(r.A), len(r.B), len(r.C)) != valueSize {
		return Row{}
	}
	return Row{len(Qualifiers), r.D}
}

type typedClient struct {
	remoraClient
	records *typed.Table[record]
}

// Typed is Remora, with gets and scans that decode each row into a struct.
func Typed(client *remora.Client, parallel int) (Client, error) {
	records, err := typed.NewTable[record](client.Table(Table))
	return typedClient{remoraClient{client.Table(Table), parallel}, records}, err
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
