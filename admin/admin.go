// Package admin creates, lists and drops tables.
//
// Each change returns once the cluster has finished it, under the same deadline
// as any other call. A change that outlasts its deadline goes on in the master,
// and its error matches hbase.ErrOutcomeUnknown.
package admin

import (
	"context"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
)

// An Admin administers a cluster. It is safe for concurrent use, and needs no
// closing.
type Admin struct {
	driver driver.Admin
}

// New returns an Admin that uses a client's connections and settings.
func New(client *remora.Client) *Admin { return &Admin{driver: client.Transport()} }

// CreateTable creates a table, with a region starting at each split key. If the
// name is taken it returns [hbase.ErrTableExists].
func (a *Admin) CreateTable(ctx context.Context, schema hbase.TableSchema, splitKeys ...string) error {
	return a.driver.CreateTable(ctx, schema, splitKeys)
}

// ListTables returns the sorted names of the tables, except HBase's own.
func (a *Admin) ListTables(ctx context.Context) ([]string, error) { return a.driver.ListTables(ctx) }

// DropTable deletes a table and all its data, disabling it first if need be.
func (a *Admin) DropTable(ctx context.Context, table string) error {
	return a.driver.DropTable(ctx, table)
}
