package bench

import (
	"context"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/writer"
)

type bufferedClient struct {
	Client
	w *writer.Writer
}

// Buffered is a Client whose PutMany adds each row to a Writer.
func Buffered(c Client, w *writer.Writer) Client { return bufferedClient{c, w} }

func (c bufferedClient) PutMany(ctx context.Context, keys []string, values []Values) error {
	for i, key := range keys {
		v := &values[i]
		put := hbase.Mutation{Kind: hbase.KindPut, Key: key, Edits: []hbase.Edit{
			{Column: "d:a", Value: v[0][:]}, {Column: "d:b", Value: v[1][:]}, {Column: "d:c", Value: v[2][:]}, {Column: "d:d", Value: v[3][:]},
		}}
		if err := c.w.Add(ctx, &put); err != nil {
			return err
		}
	}
	return nil
}
