package integration

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/faultproxy"
	"github.com/remora-hbase/remora/internal/pb"
)

func TestAlterKeepsWhatItDoesNotKnow(t *testing.T) {
	a, ctx := newAdmin(t), t.Context()
	kept := hbase.Family{
		Name: "d", MaxVersions: 5, MinVersions: 2, TTL: 48 * time.Hour,
		Attributes: map[string]string{"COMPRESSION": "GZ", "mine": "\x00\xff"}, Configuration: map[string]string{"hbase.hstore.compaction.min": "4"},
	}
	name := createFrom(t, hbase.TableSchema{Name: tableName(), Families: []hbase.Family{kept, {Name: "e"}}, Attributes: map[string]string{"team": "ours"}})
	table := connect(t).Table(name)
	must(t, table.Put(ctx, "r", values("d:q=1 e:q=2")))

	must(t, a.AlterTable(ctx, name, func(schema *hbase.TableSchema) error {
		schema.Family("d").MaxVersions++
		schema.Families[1] = hbase.Family{Name: "f"}
		return nil
	}))
	kept.MaxVersions++
	schema, err := a.DescribeTable(ctx, "default:"+name)
	must(t, err)
	defaults := map[string]string{
		"BLOCKCACHE": "true", "BLOCKSIZE": "65536", "BLOOMFILTER": "ROW", "COMPRESSION": "NONE", "DATA_BLOCK_ENCODING": "NONE",
		"INDEX_BLOCK_ENCODING": "NONE", "IN_MEMORY": "false", "KEEP_DELETED_CELLS": "FALSE", "REPLICATION_SCOPE": "0",
	}
	if !atLeast("2.5") { // an older master does not list them all
		maps.DeleteFunc(defaults, func(name, _ string) bool { return schema.Family("f").Attributes[name] == "" })
	}
	for name, value := range defaults {
		kept.Attributes[name] = cmp.Or(kept.Attributes[name], value)
	}
	equal(t, "families", schema.Families, []hbase.Family{kept, {Name: "f", MaxVersions: 1, Attributes: defaults}})
	equal(t, "the attribute", schema.Attributes["team"], "ours")
	must(t, table.Put(ctx, "r", values("f:q=3")))
	equal(t, "cells", readCells(t, table, hbase.Get{Key: "r"}), "d:q=1 f:q=3")

	for _, bad := range []func(*hbase.TableSchema){
		func(s *hbase.TableSchema) { s.Family("d").Attributes["COMPRESSION"] = "NOSUCH" },
		func(s *hbase.TableSchema) { s.Family("d").MinVersions = 9 },
		func(s *hbase.TableSchema) { s.Family("d").TTL = time.Millisecond },
		func(s *hbase.TableSchema) { s.Families = nil },
		func(s *hbase.TableSchema) { s.Name = "other" },
	} {
		err := a.AlterTable(ctx, name, func(s *hbase.TableSchema) error { bad(s); return nil })
		if e, _ := errors.AsType[*hbase.OpError](err); err == nil || errors.Is(err, hbase.ErrOutcomeUnknown) || e != nil && e.Attempts > 1 {
			t.Errorf("a bad change gave %v", err)
		}
	}
	after, err := a.DescribeTable(ctx, name)
	must(t, err)
	equal(t, "the schema after bad changes", after, schema)
	_, err = a.DescribeTable(ctx, "missing")
	wantErr(t, err, hbase.ErrTableNotFound)
}

func startsOf(t *testing.T, a *admin.Admin, table string) (starts []string) {
	t.Helper()
	regions, err := a.Regions(t.Context(), table)
	must(t, err)
	for _, r := range regions {
		starts = append(starts, r.Start)
	}
	return starts
}

func TestEnableDisableTruncate(t *testing.T) {
	a, ctx, table := newAdmin(t), t.Context(), newTable(t, "m")
	fill(t, table, []string{"a", "z"})
	for _, want := range []bool{true, false, false, true, false} {
		if want {
			must(t, a.EnableTable(ctx, table.Name()))
		} else {
			must(t, a.DisableTable(ctx, table.Name()))
		}
		enabled, err := a.IsEnabled(ctx, table.Name())
		must(t, err)
		equal(t, "enabled", enabled, want)
	}
	must(t, a.TruncateTable(ctx, table.Name()))
	fill(t, table, []string{"b"})
	equal(t, "rows", scanKeys(t, table, hbase.Scan{}), []string{"b"})
	equal(t, "regions", startsOf(t, a, table.Name()), []string{"", "m"})
	for _, err := range []error{a.EnableTable(ctx, "missing"), a.TruncateTable(ctx, "missing"), a.Flush(ctx, "missing")} {
		if wantErr(t, err, hbase.ErrTableNotFound); errors.Is(err, hbase.ErrOutcomeUnknown) {
			t.Errorf("got %v", err)
		}
	}
}

func TestNamespaces(t *testing.T) {
	a, ctx := newAdmin(t), t.Context()
	namespace := hbase.Namespace{Name: "ns" + tableName(), Configuration: map[string]string{"a": "1"}}
	must(t, a.CreateNamespace(ctx, namespace))
	wantErr(t, a.CreateNamespace(ctx, namespace), hbase.ErrNamespaceExists)
	wantErr(t, a.CreateNamespace(ctx, hbase.Namespace{Name: "a-b"}), hbase.ErrInvalid)
	must(t, a.AlterNamespace(ctx, namespace.Name, func(configuration map[string]string) { configuration["b"] = "2" }))
	all, err := a.ListNamespaces(ctx)
	must(t, err)
	equal(t, "listed", slices.DeleteFunc(all, func(n hbase.Namespace) bool { return n.Name != namespace.Name }),
		[]hbase.Namespace{{Name: namespace.Name, Configuration: map[string]string{"a": "1", "b": "2"}}})
	must(t, a.DropNamespace(ctx, namespace.Name))
	wantErr(t, a.DropNamespace(ctx, namespace.Name), hbase.ErrNamespaceNotFound)
}

func TestSnapshots(t *testing.T) {
	a, ctx, table := newAdmin(t), t.Context(), newTable(t, "m")
	name, clone := "of-"+table.Name(), connect(t).Table(tableName())
	dropLater(t, clone.Name())
	fill(t, table, []string{"a", "z"})
	must(t, a.CreateSnapshot(ctx, name, table.Name()))
	wantErr(t, a.CreateSnapshot(ctx, name, table.Name()), hbase.ErrSnapshotExists)
	wantErr(t, a.CreateSnapshot(ctx, "other", "missing"), hbase.ErrTableNotFound)
	fill(t, table, []string{"later"})

	must(t, a.CloneSnapshot(ctx, name, clone.Name()))
	fill(t, clone, []string{"cloned"})
	must(t, a.DisableTable(ctx, clone.Name()))
	wantErr(t, a.CloneSnapshot(ctx, name, clone.Name()), hbase.ErrTableExists)
	must(t, a.EnableTable(ctx, clone.Name()))
	must(t, a.RestoreSnapshot(ctx, name))
	equal(t, "restored", scanKeys(t, table, hbase.Scan{}), []string{"a", "z"})

	snapshots, err := a.ListSnapshots(ctx)
	must(t, err)
	snapshots = slices.DeleteFunc(snapshots, func(s hbase.Snapshot) bool { return s.Table != table.Name() })
	if len(snapshots) != 1 || snapshots[0].Name != name || time.Since(snapshots[0].Created) > time.Hour {
		t.Errorf("the snapshots are %v", snapshots)
	}
	must(t, a.DropSnapshot(ctx, name))
	equal(t, "cloned", scanKeys(t, clone, hbase.Scan{}), []string{"a", "cloned", "z"})
	for _, err := range []error{a.DropSnapshot(ctx, name), a.RestoreSnapshot(ctx, name), a.CloneSnapshot(ctx, name, "new")} {
		wantErr(t, err, hbase.ErrSnapshotNotFound)
	}
}

func TestRegionsAndStatus(t *testing.T) {
	a, ctx, table := newAdmin(t), t.Context(), newTable(t, "b", "c", "d,", "e")
	keys := []string{"a", "a1", "b", "c", "d", "x"}
	fill(t, table, keys)
	regions, err := a.Regions(ctx, table.Name())
	must(t, err)
	status, err := a.Status(ctx)
	must(t, err)
	if len(status.Servers) != 2 || !strings.HasPrefix(status.Version, clusterRelease()) || status.ID == "" || status.Master == "" {
		t.Fatalf("the status is %+v", status)
	}
	for _, server := range status.Servers {
		must(t, a.MoveRegion(ctx, regions[4], server.Addr))
		moved, err := a.RegionOf(ctx, table.Name(), "x")
		must(t, err)
		equal(t, "the server", moved.Server, server.Addr)
	}
	wantErr(t, a.MoveRegion(ctx, regions[4], "nowhere:1"), hbase.ErrInvalid)
	wantErr(t, a.SplitRegion(ctx, regions[0], "x"), hbase.ErrInvalid)
	if err := a.MergeRegions(ctx, regions[1], regions[3]); err == nil || errors.Is(err, hbase.ErrOutcomeUnknown) {
		t.Errorf("merging regions that are apart gave %v", err)
	}

	must(t, a.SplitRegion(ctx, regions[0], "a1"))
	if atLeast("2.2") {
		must(t, a.MergeRegions(ctx, regions[1:4]...))
		equal(t, "regions", startsOf(t, a, table.Name()), []string{"", "a1", "b", "e"})
	} else {
		must(t, a.MergeRegions(ctx, regions[2], regions[1]))
		equal(t, "regions", startsOf(t, a, table.Name()), []string{"", "a1", "b", "d,", "e"})
	}
	if err := a.SplitRegion(ctx, regions[0], "a0"); err == nil {
		t.Error("a region that is gone was split")
	}
	equal(t, "rows", scanKeys(t, table, hbase.Scan{}), keys)
}

// A tombstone hides an older put until a major compaction has removed it.
func TestCompactionIsOverWhenItReturns(t *testing.T) {
	a, ctx, table := newAdmin(t), t.Context(), newTable(t, "m")
	keys := []string{"a", "z"}
	for _, key := range keys {
		must(t, table.Apply(ctx, hbase.NewDelete(key).At(9)))
	}
	must(t, a.Flush(ctx, table.Name()))
	must(t, a.Compact(ctx, table.Name()))
	must(t, a.MajorCompact(ctx, table.Name()))
	for _, key := range keys {
		must(t, table.Apply(ctx, hbase.NewPut(key).SetAt("d:q", 5, nil)))
	}
	equal(t, "rows", scanKeys(t, table, hbase.Scan{}), keys)
}

// H13.
func TestProcedureFailureReachesTheCaller(t *testing.T) {
	client, tap := tapped(t, viaRegistry)
	name := createTable(t)
	tap.SetHook(func(e *faultproxy.Exchange) faultproxy.Verdict {
		var reply pb.GetProcedureResultResponse
		if e.Method() == "getProcedureResult" && proto.Unmarshal(e.Result, &reply) == nil && reply.GetState() == pb.GetProcedureResultResponse_FINISHED {
			reply.Exception = &pb.ForeignExceptionMessage{GenericException: &pb.GenericExceptionMessage{ClassName: new("java.io.IOException"), Message: new("disk full")}}
			e.Result, _ = proto.Marshal(&reply)
		}
		return faultproxy.Forward
	})
	err := admin.New(client).DisableTable(t.Context(), name)
	if details(t, err).Step != hbase.StepProcedure || !strings.Contains(err.Error(), "disk full") || errors.Is(err, hbase.ErrOutcomeUnknown) {
		t.Errorf("got %v", err)
	}
}
