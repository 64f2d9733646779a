package server

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/store"
	"github.com/remora-hbase/remora/internal/wire"
)

type snapshot struct {
	description *pb.SnapshotDescription
	schema      *pb.TableSchema
	splitKeys   []string
	cells       *store.Table
}

func (c *call) snapshot(m *pb.RestoreSnapshotRequest) (*snapshot, error) {
	if s := c.snapshots[m.GetSnapshot().GetName()]; s != nil {
		return s, nil
	}
	return nil, throw("snapshot.SnapshotDoesNotExistException", "Snapshot '%s' doesn't exist", m.GetSnapshot().GetName())
}

func (c *call) takeSnapshot(m *pb.RestoreSnapshotRequest) (proto.Message, error) {
	description := m.GetSnapshot()
	id, err := c.once(m, func() error {
		t := c.tables[description.GetTable()]
		switch {
		case c.snapshots[description.GetName()] != nil:
			return throw("snapshot.SnapshotExistsException", "Snapshot '%s' already stored", description.GetName())
		case t == nil:
			return throw("snapshot.SnapshotCreationException", "Table '%s' doesn't exist, can't take snapshot.", description.GetTable())
		case description.GetTtl() > 0:
			return lacks("a snapshot's TTL")
		}
		description.CreationTime = new(c.now())
		c.snapshots[description.GetName()] = &snapshot{description, t.schema, t.starts()[1:], t.cells.Clone()}
		return nil
	})
	return &pb.SnapshotResponse{ExpectedTimeout: new(int64(60_000)), ProcId: new(int64(id))}, err
}

func (c *call) isSnapshotDone(m *pb.RestoreSnapshotRequest) (proto.Message, error) {
	_, err := c.snapshot(m)
	return &pb.IsSnapshotDoneResponse{Done: new(true)}, err
}

func (c *call) listSnapshots(*none) (proto.Message, error) {
	var reply pb.GetCompletedSnapshotsResponse
	for _, name := range slices.Sorted(maps.Keys(c.snapshots)) {
		reply.Snapshots = append(reply.Snapshots, c.snapshots[name].description)
	}
	return &reply, nil
}

func (c *call) deleteSnapshot(m *pb.RestoreSnapshotRequest) (proto.Message, error) {
	_, err := c.snapshot(m)
	delete(c.snapshots, m.GetSnapshot().GetName())
	return nil, err
}

func (c *call) restoreSnapshot(m *pb.RestoreSnapshotRequest) error {
	s, err := c.snapshot(m)
	if err != nil {
		return err
	}
	schema, name := proto.CloneOf(s.schema), m.GetSnapshot().GetTable()
	schema.TableName = wire.TableName(name)
	old := c.tables[name]
	if old != nil {
		if err := c.change(schema.GetTableName(), false, c.deleteTable); err != nil {
			return err
		}
	}
	if err = c.createTable(schema, s.splitKeys, s.cells.Clone()); err == nil && old != nil {
		c.setEnabled(c.tables[name], false)
	}
	return err
}
