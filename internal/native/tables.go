package native

import (
	"context"
	"errors"
	"slices"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/wire"
)

// CreateTable implements driver.Admin.
func (t *Transport) CreateTable(ctx context.Context, schema hbase.TableSchema, splitKeys []string) error {
	req, err := wire.CreateTable(schema, splitKeys)
	if err == nil {
		req.NonceGroup, req.Nonce = t.nonce()
		b := t.start(ctx)
		if err = t.procedure(&b, "CreateTable", req); err == nil {
			t.locator.Forget(wire.TableString(req.GetTableSchema().GetTableName()))
		}
	}
	return named("create", schema.Name, err)
}

// ListTables implements driver.Admin.
func (t *Transport) ListTables(ctx context.Context) ([]string, error) {
	var reply pb.GetTableNamesResponse
	b := t.start(ctx)
	if err := t.askMaster(&b, &masterCall{method: "GetTableNames", result: &reply}); err != nil {
		return nil, named("list tables", "", err)
	}
	names := make([]string, len(reply.GetTableNames()))
	for i, name := range reply.GetTableNames() {
		names[i] = wire.TableString(name)
	}
	slices.Sort(names)
	return names, nil
}

// DropTable implements driver.Admin.
func (t *Transport) DropTable(ctx context.Context, table string) error {
	name, err := wire.CanonicalTable(table)
	if err != nil {
		return named("drop", table, err)
	}
	defer t.locator.Forget(name)
	b := t.start(ctx)
	disable := &pb.DisableTableRequest{TableName: wire.TableName(name)}
	disable.NonceGroup, disable.Nonce = t.nonce()
	if err := t.procedure(&b, "DisableTable", disable); err != nil && !errors.Is(err, hbase.ErrTableDisabled) {
		return named("drop", table, err)
	}
	remove := &pb.DeleteTableRequest{TableName: disable.GetTableName()}
	remove.NonceGroup, remove.Nonce = t.nonce()
	return named("drop", table, t.procedure(&b, "DeleteTable", remove))
}
