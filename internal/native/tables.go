package native

import (
	"context"
	"errors"
	"slices"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

// onTable runs the steps of an operation on a table under one deadline.
func (t *Transport) onTable(ctx context.Context, op, table string, steps func(context.Context, *pb.TableName) error) error {
	name, err := wire.CanonicalTable(table)
	if err == nil {
		ctx, cancel := t.WithDeadline(ctx)
		defer cancel()
		err = steps(ctx, wire.TableName(name))
	}
	return retry.Named(op, table, err)
}

// reshape is onTable for a change after which a table's regions are new or closed.
func (t *Transport) reshape(ctx context.Context, op, table string, steps func(context.Context, *pb.TableName) error) error {
	return t.onTable(ctx, op, table, func(ctx context.Context, name *pb.TableName) error {
		defer t.locator.Forget(wire.TableString(name))
		return steps(ctx, name)
	})
}

// CreateTable implements driver.Admin.
func (t *Transport) CreateTable(ctx context.Context, schema hbase.TableSchema, splitKeys []string) error {
	return t.reshape(ctx, "create", schema.Name, func(ctx context.Context, _ *pb.TableName) error {
		req, err := wire.CreateTable(schema, splitKeys)
		if err == nil {
			err = t.checkSchema(ctx, schema)
		}
		if err != nil {
			return err
		}
		req.NonceGroup, req.Nonce = t.nonce()
		return t.procedure(ctx, "CreateTable", req)
	})
}

// ListTables implements driver.Admin.
func (t *Transport) ListTables(ctx context.Context) ([]string, error) {
	var reply pb.GetTableNamesResponse
	if err := t.ask(ctx, "GetTableNames", nil, &reply); err != nil {
		return nil, retry.Named("list tables", "", err)
	}
	names := make([]string, len(reply.GetTableNames()))
	for i, name := range reply.GetTableNames() {
		names[i] = wire.TableString(name)
	}
	slices.Sort(names)
	return names, nil
}

// DescribeTable implements driver.Admin.
func (t *Transport) DescribeTable(ctx context.Context, table string) (schema hbase.TableSchema, err error) {
	err = t.onTable(ctx, "describe", table, func(ctx context.Context, name *pb.TableName) error {
		var reply pb.GetTableDescriptorsResponse
		req := &pb.GetTableDescriptorsRequest{TableNames: []*pb.TableName{name}, IncludeSysTables: new(true)}
		if err := t.ask(ctx, "GetTableDescriptors", req, &reply); err != nil {
			return err
		}
		if len(reply.GetTableSchema()) == 0 {
			return hbase.ErrTableNotFound
		}
		schema = wire.SchemaOf(reply.GetTableSchema()[0])
		return nil
	})
	return schema, err
}

// ModifyTable implements driver.Admin.
func (t *Transport) ModifyTable(ctx context.Context, schema hbase.TableSchema) error {
	return t.onTable(ctx, "alter", schema.Name, func(ctx context.Context, name *pb.TableName) (err error) {
		req := &pb.ModifyTableRequest{TableName: name}
		req.NonceGroup, req.Nonce = t.nonce()
		if req.TableSchema, err = wire.TableSchema(schema); err == nil {
			err = t.checkSchema(ctx, schema)
		}
		if err != nil {
			return err
		}
		return t.byRelease(ctx, func() error { return t.procedure(ctx, "ModifyTable", req) }, func() error { return t.modifyTable1(ctx, req) })
	})
}

// IsEnabled implements driver.Admin.
func (t *Transport) IsEnabled(ctx context.Context, table string) (enabled bool, err error) {
	err = t.onTable(ctx, "describe", table, func(ctx context.Context, name *pb.TableName) error {
		state, err := t.tableState(ctx, name)
		enabled = err == nil && state == pb.TableState_ENABLED
		return err
	})
	return enabled, err
}

func (t *Transport) tableState(ctx context.Context, name *pb.TableName) (state pb.TableState_State, _ error) {
	err := t.byRelease(ctx, func() error {
		var reply pb.GetTableStateResponse
		err := t.ask(ctx, "GetTableState", &pb.GetTableStateRequest{TableName: name}, &reply)
		state = reply.GetTableState().GetState()
		return err
	}, func() (err error) {
		state, err = t.tableState1(ctx, name)
		return err
	})
	return state, err
}

// SetEnabled implements driver.Admin.
func (t *Transport) SetEnabled(ctx context.Context, table string, enabled bool) error {
	op, method, wrongState, want := "disable", "DisableTable", "TableNotEnabledException", pb.TableState_DISABLED
	if enabled {
		op, method, wrongState, want = "enable", "EnableTable", "TableNotDisabledException", pb.TableState_ENABLED
	}
	return t.reshape(ctx, op, table, func(ctx context.Context, name *pb.TableName) error {
		b := t.start(ctx)
		return poll(&b, "an earlier change of the table", func() (bool, error) {
			req := &pb.DisableTableRequest{TableName: name}
			req.NonceGroup, req.Nonce = t.nonce()
			err := t.procedure(ctx, method, req)
			if e, ok := errors.AsType[*hbase.ServerError](err); !ok || e.Name() != wrongState {
				return !errors.Is(err, hbase.ErrOutcomeUnknown), err
			}
			// The table is already as wanted, or someone else is changing it.
			state, err := t.tableState(ctx, name)
			return err != nil || state == want, err
		})
	})
}

// TruncateTable implements driver.Admin.
func (t *Transport) TruncateTable(ctx context.Context, table string) error {
	return t.reshape(ctx, "truncate", table, func(ctx context.Context, name *pb.TableName) error {
		req := &pb.TruncateTableRequest{TableName: name, PreserveSplits: new(true)}
		req.NonceGroup, req.Nonce = t.nonce()
		return t.procedure(ctx, "truncateTable", req)
	})
}

// DeleteTable implements driver.Admin.
func (t *Transport) DeleteTable(ctx context.Context, table string) error {
	return t.reshape(ctx, "drop", table, func(ctx context.Context, name *pb.TableName) error {
		req := &pb.DisableTableRequest{TableName: name}
		req.NonceGroup, req.Nonce = t.nonce()
		return t.procedure(ctx, "DeleteTable", req)
	})
}
