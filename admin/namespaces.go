package admin

import (
	"context"
	"fmt"

	"github.com/remora-hbase/remora/hbase"
)

// CreateNamespace creates a namespace. If the name is taken it returns
// [hbase.ErrNamespaceExists].
func (a *Admin) CreateNamespace(ctx context.Context, namespace hbase.Namespace) error {
	return a.driver.CreateNamespace(ctx, namespace)
}

// ListNamespaces returns every namespace, in order of name.
func (a *Admin) ListNamespaces(ctx context.Context) ([]hbase.Namespace, error) {
	return a.driver.ListNamespaces(ctx)
}

// AlterNamespace reads a namespace's configuration, has edit change it, and
// writes it back.
func (a *Admin) AlterNamespace(ctx context.Context, name string, edit func(configuration map[string]string)) error {
	return a.steps(ctx, func(ctx context.Context) error {
		namespaces, err := a.ListNamespaces(ctx)
		if err != nil {
			return err
		}
		for _, namespace := range namespaces {
			if namespace.Name == name {
				edit(namespace.Configuration)
				return a.driver.ModifyNamespace(ctx, namespace)
			}
		}
		return fmt.Errorf("alter namespace %s: %w", name, hbase.ErrNamespaceNotFound)
	})
}

// DropNamespace deletes a namespace, which must have no tables.
func (a *Admin) DropNamespace(ctx context.Context, name string) error {
	return a.driver.DeleteNamespace(ctx, name)
}
