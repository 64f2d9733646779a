package server

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/wire"
)

func (c *call) namespace(name string) (*pb.NamespaceDescriptor, error) {
	if namespace := c.namespaces[name]; namespace != nil {
		return namespace, nil
	}
	return nil, throw("NamespaceNotFoundException", "%s", name)
}

func (c *call) createNamespace(m *pb.CreateNamespaceRequest) error {
	name := m.GetNamespaceDescriptor().GetName()
	if c.namespaces[name] != nil {
		return throw("NamespaceExistException", "Namespace %s already exists", name)
	}
	err := wire.CheckNamespace(name)
	if err == nil {
		c.namespaces[name] = m.GetNamespaceDescriptor()
	}
	return err
}

func (c *call) modifyNamespace(m *pb.CreateNamespaceRequest) error {
	name := m.GetNamespaceDescriptor().GetName()
	_, err := c.namespace(name)
	if err == nil {
		c.namespaces[name] = m.GetNamespaceDescriptor()
	}
	return err
}

func (c *call) deleteNamespace(m *pb.DeleteNamespaceRequest) error {
	name := m.GetNamespaceName()
	switch tables, err := c.list(&pb.GetTableDescriptorsRequest{Namespace: &name}); {
	case err != nil:
		return err
	case name == "default" || name == "hbase":
		return throw("constraint.ConstraintException", "Reserved namespace %s cannot be removed.", name)
	case len(tables) > 0:
		return throw("constraint.ConstraintException", "Only empty namespaces can be removed. Namespace %s has %d tables", name, len(tables))
	}
	delete(c.namespaces, name)
	return nil
}

func (c *call) namespaceDescriptor(m *pb.DeleteNamespaceRequest) (proto.Message, error) {
	namespace, err := c.namespace(m.GetNamespaceName())
	return &pb.GetNamespaceDescriptorResponse{NamespaceDescriptor: namespace}, err
}

func (c *call) namespaceDescriptors(*none) (proto.Message, error) {
	var reply pb.ListNamespaceDescriptorsResponse
	for _, name := range slices.Sorted(maps.Keys(c.namespaces)) {
		reply.NamespaceDescriptor = append(reply.NamespaceDescriptor, c.namespaces[name])
	}
	return &reply, nil
}

func (c *call) namespaceNames(*none) (proto.Message, error) {
	return &pb.ListNamespacesResponse{NamespaceName: slices.Sorted(maps.Keys(c.namespaces))}, nil
}

func (c *call) tableNamesIn(m *pb.DeleteNamespaceRequest) (proto.Message, error) {
	return c.tableNames(&pb.GetTableNamesRequest{Namespace: m.NamespaceName})
}

func (c *call) tableDescriptorsIn(m *pb.DeleteNamespaceRequest) (proto.Message, error) {
	return c.tableDescriptors(&pb.GetTableDescriptorsRequest{Namespace: m.NamespaceName})
}
