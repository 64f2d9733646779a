package remora

import (
	"cmp"
	"context"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/wire"
)

// DeletePrefix deletes every row whose key begins with prefix, as [Table.DeleteRows]
// does. An empty prefix is refused.
func (t *Table) DeletePrefix(ctx context.Context, prefix string) (deleted int64, err error) {
	return t.DeleteRows(ctx, hbase.Scan{Prefix: prefix})
}

// deleteBatch is how many rows DeleteRows deletes at a time.
const deleteBatch = 2000

// DeleteRows deletes the whole of each row that a scan yields, and returns how many
// it deleted, even with an error. A scan with no prefix, bound or filter is refused;
// package admin truncates a table.
//
// It is not atomic. A row that is written meanwhile may stay, and after a failure it
// can be called again. Like Delete, it leaves cells that are stamped in the future.
// The deadline works as in Scan.
func (t *Table) DeleteRows(ctx context.Context, scan hbase.Scan) (deleted int64, _ error) {
	if scan.Prefix == "" && scan.Start == "" && scan.Stop == "" && scan.Filter == nil {
		return 0, &hbase.OpError{Op: "delete", Table: t.name, Err: wire.Invalid("an empty prefix or range would delete every row; truncate the table for that")}
	}
	var batch []*hbase.Mutation
	send := func() (failure error) {
		for _, result := range t.transport.MutateMany(ctx, t.name, batch) {
			if failure = cmp.Or(failure, result.Err); result.Err == nil {
				deleted++
			}
		}
		batch = batch[:0]
		return failure
	}
	scan.KeysOnly, scan.NoCache = true, true
	for row, err := range t.Scan(ctx, scan) {
		if batch = append(batch, hbase.NewDelete(row.Key)); err == nil && len(batch) == deleteBatch {
			err = send()
		}
		if err != nil {
			return deleted, err
		}
	}
	if len(batch) == 0 {
		return deleted, nil
	}
	err := send()
	return deleted, err
}
