package admin

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/remora-hbase/remora/hbase"
)

// CreateTable creates a table, with a region starting at each split key. If the
// name is taken it returns [hbase.ErrTableExists].
func (a *Admin) CreateTable(ctx context.Context, schema hbase.TableSchema, splitKeys ...string) error {
	return a.driver.CreateTable(ctx, schema, splitKeys)
}

// EnsureTable creates a table, and its namespace, unless they exist. So a program
// can call it at every start, from any number of processes.
//
// A table that exists is left as it is, whatever its settings and regions. If it
// lacks one of the families, the error matches [hbase.ErrFamilyNotFound].
func (a *Admin) EnsureTable(ctx context.Context, schema hbase.TableSchema, splitKeys ...string) error {
	return a.steps(ctx, func(ctx context.Context) error {
		found, err := a.DescribeTable(ctx, schema.Name)
		if errors.Is(err, hbase.ErrTableNotFound) || errors.Is(err, hbase.ErrNamespaceNotFound) {
			if err = a.createWithNamespace(ctx, schema, splitKeys); !errors.Is(err, hbase.ErrTableExists) {
				return err
			}
			found, err = a.DescribeTable(ctx, schema.Name) // another process got in first
		}
		for _, f := range schema.Families {
			if err == nil && found.Family(f.Name) == nil {
				err = fmt.Errorf("table %s exists without family %q: %w", schema.Name, f.Name, hbase.ErrFamilyNotFound)
			}
		}
		return err
	})
}

func (a *Admin) createWithNamespace(ctx context.Context, schema hbase.TableSchema, splitKeys []string) error {
	err := a.CreateTable(ctx, schema, splitKeys...)
	namespace, _, named := strings.Cut(schema.Name, ":")
	if !named || !errors.Is(err, hbase.ErrNamespaceNotFound) {
		return err
	}
	if err := a.CreateNamespace(ctx, hbase.Namespace{Name: namespace}); err != nil && !errors.Is(err, hbase.ErrNamespaceExists) {
		return err
	}
	return a.CreateTable(ctx, schema, splitKeys...)
}

// ListTables returns the sorted names of the tables, except HBase's own.
func (a *Admin) ListTables(ctx context.Context) ([]string, error) { return a.driver.ListTables(ctx) }

// DescribeTable returns a table's schema, with every setting that it has.
func (a *Admin) DescribeTable(ctx context.Context, table string) (hbase.TableSchema, error) {
	return a.driver.DescribeTable(ctx, table)
}

// TableExists reports whether a table exists, enabled or not.
func (a *Admin) TableExists(ctx context.Context, table string) (bool, error) {
	_, err := a.DescribeTable(ctx, table)
	if errors.Is(err, hbase.ErrTableNotFound) {
		return false, nil
	}
	return err == nil, err
}

// AlterTable reads a table's schema, has edit change it, and writes it back, so
// whatever edit leaves alone is kept. Removing a family deletes its data. HBase
// has no lock for this, so of two alterations at once, one can be undone.
func (a *Admin) AlterTable(ctx context.Context, table string, edit func(*hbase.TableSchema) error) error {
	return a.steps(ctx, func(ctx context.Context) error {
		schema, err := a.DescribeTable(ctx, table)
		if err != nil {
			return err
		}
		name := schema.Name
		if err := edit(&schema); err != nil {
			return err
		}
		if schema.Name != name {
			return fmt.Errorf("alter %s: %w: a table cannot be renamed; clone a snapshot of it", table, hbase.ErrInvalid)
		}
		return a.driver.ModifyTable(ctx, schema)
	})
}

// IsEnabled reports whether a table is enabled.
func (a *Admin) IsEnabled(ctx context.Context, table string) (bool, error) {
	return a.driver.IsEnabled(ctx, table)
}

// EnableTable opens a table's regions, unless they are open.
func (a *Admin) EnableTable(ctx context.Context, table string) error {
	return a.driver.SetEnabled(ctx, table, true)
}

// DisableTable closes a table's regions, unless they are closed.
func (a *Admin) DisableTable(ctx context.Context, table string) error {
	return a.driver.SetEnabled(ctx, table, false)
}

// TruncateTable deletes all of a table's rows. It keeps the schema and the
// regions' bounds, and leaves the table enabled.
func (a *Admin) TruncateTable(ctx context.Context, table string) error {
	return a.steps(ctx, func(ctx context.Context) error {
		// Asking first keeps a table in service that cannot be truncated at all.
		err := a.driver.TruncateTable(ctx, table)
		if e, ok := errors.AsType[*hbase.ServerError](err); !ok || e.Name() != "TableNotDisabledException" {
			return err
		}
		return a.whenDisabled(ctx, table, a.driver.TruncateTable)
	})
}

// DropTable deletes a table and all its data, disabling it first if need be.
func (a *Admin) DropTable(ctx context.Context, table string) error {
	return a.whenDisabled(ctx, table, a.driver.DeleteTable)
}

func (a *Admin) whenDisabled(ctx context.Context, table string, change func(context.Context, string) error) error {
	return a.steps(ctx, func(ctx context.Context) error { return a.DisableTable(ctx, table) }, func(ctx context.Context) error {
		if err := change(ctx, table); err != nil {
			return fmt.Errorf("%w; the table had been disabled", err)
		}
		return nil
	})
}
