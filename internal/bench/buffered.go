package bench

import (
	"context"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/writer"
)

type bufferedClient struct {
	*Remora
	w *writer.Writer
}

// Buffered returns a Client whose PutMany adds each row to a Writer.
func (c *Remora) Buffered(w *writer.Writer) Client { return bufferedClient{c, w} }

func (c bufferedClient) PutMany(ctx context.Context, keys []string, values [][]byte) error {
	var put hbase.Mutation
	for i, key := range keys {
		if err := c.w.Add(ctx, c.setPut(&put, key, values[i])); err != nil {
			return err
		}
	}
	return nil
}
