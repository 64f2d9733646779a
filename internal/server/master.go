package server

import (
	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/internal/pb"
)

var masterService = map[string]handler{
	"IsMasterRunning": handle(func(*call, *none) (proto.Message, error) {
		return &pb.IsMasterRunningResponse{IsMasterRunning: new(true)}, nil
	}),
	"GetClusterStatus":   handle((*call).status),
	"getProcedureResult": handle((*call).procedureResult),

	"GetTableNames":       handle((*call).tableNames),
	"GetTableDescriptors": handle((*call).tableDescriptors),
	"GetTableState":       handle((*call).tableState),
	"GetSchemaAlterStatus": handle(func(*call, *pb.GetTableStateRequest) (proto.Message, error) {
		return nil, nil // no region is ever left to update
	}),
	"CreateTable":   procedure((*call).create),
	"ModifyTable":   procedure((*call).modify),
	"AddColumn":     procedure((*call).addFamily),
	"ModifyColumn":  procedure((*call).modifyFamily),
	"DeleteColumn":  procedure((*call).deleteFamily),
	"EnableTable":   procedure((*call).enable),
	"DisableTable":  procedure((*call).disable),
	"truncateTable": procedure((*call).truncate),
	"DeleteTable":   procedure((*call).drop),
	"FlushTable":    procedure((*call).flushTable),

	"CreateNamespace":                 procedure((*call).createNamespace),
	"ModifyNamespace":                 procedure((*call).modifyNamespace),
	"DeleteNamespace":                 procedure((*call).deleteNamespace),
	"GetNamespaceDescriptor":          handle((*call).namespaceDescriptor),
	"ListNamespaceDescriptors":        handle((*call).namespaceDescriptors),
	"ListNamespaces":                  handle((*call).namespaceNames),
	"ListTableNamesByNamespace":       handle((*call).tableNamesIn),
	"ListTableDescriptorsByNamespace": handle((*call).tableDescriptorsIn),

	"Snapshot":              handle((*call).takeSnapshot),
	"IsSnapshotDone":        handle((*call).isSnapshotDone),
	"GetCompletedSnapshots": handle((*call).listSnapshots),
	"DeleteSnapshot":        handle((*call).deleteSnapshot),
	"RestoreSnapshot":       procedure((*call).restoreSnapshot),

	"MoveRegion":        handle((*call).moveRegion),
	"SplitRegion":       procedure((*call).splitRegion),
	"MergeTableRegions": procedure((*call).mergeRegions),
}

// procedures are the master's record of changes. All have succeeded, since one
// that cannot is refused before it is given an id.
type procedures struct {
	last uint64
	ids  memory[uint64]
}

type procedureRequest interface {
	proto.Message
	GetNonceGroup() uint64
	GetNonce() uint64
}

func procedure[R procedureRequest](change func(*call, R) error) handler {
	return handle(func(c *call, request R) (proto.Message, error) {
		id, err := c.once(request, func() error { return change(c, request) })
		return &pb.CreateTableResponse{ProcId: &id}, err
	})
}

// once makes a change unless its nonce has been seen, and returns its id.
func (c *call) once(request procedureRequest, change func() error) (uint64, error) {
	key := nonce{request.GetNonceGroup(), request.GetNonce()}
	if id, seen := c.procedures.ids.get(key); seen {
		return id, nil
	}
	if err := change(); err != nil {
		return 0, err
	}
	c.procedures.last++
	c.procedures.ids.put(key, c.procedures.last)
	return c.procedures.last, nil
}

func (c *call) procedureResult(m *pb.GetProcedureResultRequest) (proto.Message, error) {
	if m.GetProcId() == 0 || m.GetProcId() > c.procedures.last {
		return &pb.GetProcedureResultResponse{State: pb.GetProcedureResultResponse_NOT_FOUND.Enum()}, nil
	}
	return &pb.GetProcedureResultResponse{State: pb.GetProcedureResultResponse_FINISHED.Enum()}, nil
}
