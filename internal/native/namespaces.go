package native

import (
	"context"
	"slices"
	"strings"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

// CreateNamespace implements driver.Admin.
func (t *Transport) CreateNamespace(ctx context.Context, namespace hbase.Namespace) error {
	return retry.Named("create namespace", namespace.Name, t.putNamespace(ctx, "CreateNamespace", namespace))
}

// ModifyNamespace implements driver.Admin.
func (t *Transport) ModifyNamespace(ctx context.Context, namespace hbase.Namespace) error {
	return retry.Named("alter namespace", namespace.Name, t.putNamespace(ctx, "ModifyNamespace", namespace))
}

func (t *Transport) putNamespace(ctx context.Context, method string, namespace hbase.Namespace) error {
	if err := wire.CheckNamespace(namespace.Name); err != nil {
		return err
	}
	req := &pb.CreateNamespaceRequest{
		NamespaceDescriptor: &pb.NamespaceDescriptor{Name: &namespace.Name, Configuration: wire.StringPairs(namespace.Configuration)},
	}
	req.NonceGroup, req.Nonce = t.nonce()
	return t.procedure(ctx, method, req)
}

// ListNamespaces implements driver.Admin.
func (t *Transport) ListNamespaces(ctx context.Context) (namespaces []hbase.Namespace, _ error) {
	var reply pb.ListNamespaceDescriptorsResponse
	if err := t.ask(ctx, "ListNamespaceDescriptors", nil, &reply); err != nil {
		return nil, retry.Named("list namespaces", "", err)
	}
	for _, m := range reply.GetNamespaceDescriptor() {
		namespaces = append(namespaces, hbase.Namespace{Name: m.GetName(), Configuration: wire.StringMap(m.GetConfiguration())})
	}
	slices.SortFunc(namespaces, func(a, b hbase.Namespace) int { return strings.Compare(a.Name, b.Name) })
	return namespaces, nil
}

// DeleteNamespace implements driver.Admin.
func (t *Transport) DeleteNamespace(ctx context.Context, name string) error {
	err := wire.CheckNamespace(name)
	if err == nil {
		req := &pb.DeleteNamespaceRequest{NamespaceName: &name}
		req.NonceGroup, req.Nonce = t.nonce()
		err = t.procedure(ctx, "DeleteNamespace", req)
	}
	return retry.Named("drop namespace", name, err)
}
