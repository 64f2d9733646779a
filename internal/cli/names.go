package cli

import (
	"context"

	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
)

// A lister returns the names of all things of one kind.
type lister func(context.Context, *admin.Admin) ([]string, error)

func tableNames(ctx context.Context, admin *admin.Admin) ([]string, error) {
	return admin.ListTables(ctx)
}

func namespaceNames(ctx context.Context, admin *admin.Admin) (names []string, _ error) {
	namespaces, err := admin.ListNamespaces(ctx)
	for _, namespace := range namespaces {
		names = append(names, namespace.Name)
	}
	return names, err
}

func snapshotNames(ctx context.Context, admin *admin.Admin) (names []string, _ error) {
	snapshots, err := admin.ListSnapshots(ctx)
	for _, snapshot := range snapshots {
		names = append(names, snapshot.Name)
	}
	return names, err
}

func familyNames(schema hbase.TableSchema) (names []string) {
	for _, f := range schema.Families {
		names = append(names, f.Name)
	}
	return names
}

// listing is the action that prints what a lister finds.
func (a *app) listing(heading string, list lister) action {
	return func(ctx context.Context, admin *admin.Admin, _ []string) error {
		names, err := list(ctx, admin)
		if err != nil {
			return err
		}
		return a.printNames(heading, names)
	}
}
