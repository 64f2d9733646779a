package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/faultproxy"
	"github.com/remora-hbase/remora/internal/pb"
)

// versioned returns a put of three columns at the timestamps 0, 2 and 4. Each value
// is its timestamp.
func versioned(key string) *hbase.Mutation {
	put := hbase.NewPut(key)
	for _, column := range []string{"d:", "d:q", "e:q"} {
		for timestamp := int64(0); timestamp <= 4; timestamp += 2 {
			put.SetAt(column, timestamp, fmt.Append(nil, timestamp))
		}
	}
	return put
}

// versionsOf writes what is left of a versioned row as "d:420 d:q420 e:q420".
func versionsOf(row hbase.Row) string {
	var columns []string
	for _, column := range []string{"d:", "d:q", "e:q"} {
		text := column
		for _, c := range row.Versions(column) {
			text += string(c.Value)
		}
		columns = append(columns, text)
	}
	return strings.Join(columns, " ")
}

// W6.
func TestEveryKindOfDelete(t *testing.T) {
	table := newTable(t)
	for want, remove := range map[string]*hbase.Mutation{
		"d:4 d:q4 e:q4":       hbase.NewDelete("").At(2),
		"d:42 d:q42 e:q42":    hbase.NewDelete("").At(0),
		"d:4 d:q4 e:q420":     hbase.NewDelete("", "d").At(3),
		"d:4 d:q420 e:q420":   hbase.NewDelete("", "d:").At(2),
		"d:420 d:q4 e:q420":   hbase.NewDelete("", "d:q").At(2),
		"d:40 d:q40 e:q420":   hbase.NewDeleteVersion("", "d", 2),
		"d:40 d:q420 e:q420":  hbase.NewDeleteVersion("", "d:", 2),
		"d:420 d:q42 e:q420":  hbase.NewDeleteVersion("", "d:q", 0),
		"d:420 d:q420 e:q420": hbase.NewDeleteVersion("", "d:q", 3),
		"d:420 d:q420 e:q20":  hbase.NewDeleteNewest("", "e:q"),
		"d:420 d:q e:q4":      {Kind: hbase.KindDelete, Edits: []hbase.Edit{{Column: "d:q"}, {Column: "e", Timestamp: hbase.At(2)}}},
	} {
		if via != nil && via.api == 1 && !atLeast("1.4") && (len(remove.Edits) == 0 || remove.Edits[0].Column == "d") {
			continue // Thrift 1 reads versions by column, which 1.2 gets wrong here: see docs/releases.md
		}
		remove.Key = want
		must(t, table.Apply(t.Context(), versioned(want)))
		must(t, table.Apply(t.Context(), remove))
		row, err := table.Read(t.Context(), hbase.Get{Key: want, Versions: 9})
		must(t, err)
		equal(t, "what is left", versionsOf(row), want)
	}
	wantErr(t, table.Apply(t.Context(), hbase.NewDeleteNewest("r", "d")), hbase.ErrInvalid)
	wantErr(t, table.Apply(t.Context(), hbase.NewDelete("r").At(-1)), hbase.ErrInvalid)
}

func TestReadsSelectVersions(t *testing.T) {
	table := newTable(t)
	must(t, table.Apply(t.Context(), versioned("r")))
	for want, get := range map[string]hbase.Get{
		"d:4 d:q4 e:q4":    {},
		"d:42 d:q42 e:q42": {Versions: 2, NoCache: true, Priority: 5, Attributes: hbase.Attributes{"who": nil}},
		"d:2 d:q2 e:q2":    {TimeRange: hbase.TimeRange{To: 4}},
		"d:4 d:q4 e:q20":   {Versions: 3, TimeRange: hbase.TimeRange{From: 3}, FamilyTimeRanges: map[string]hbase.TimeRange{"e": {To: 3}}},
		"d:0 d:q4 e:q0":    {Versions: 3, CellOffset: 2, CellLimit: 2},
	} {
		get.Key = "r"
		row, err := table.Read(t.Context(), get)
		must(t, err)
		equal(t, "get", versionsOf(row), want)
		rows, err := scanRows(t.Context(), table, hbase.Scan{
			Versions: get.Versions, TimeRange: get.TimeRange, FamilyTimeRanges: get.FamilyTimeRanges, CellOffset: get.CellOffset, CellLimit: get.CellLimit,
		})
		must(t, err)
		equal(t, "scan", rows, []hbase.Row{row})
	}
	_, err := table.Read(t.Context(), hbase.Get{Key: "r", TimeRange: hbase.TimeRange{From: 2, To: 1}})
	wantErr(t, err, hbase.ErrInvalid)
}

func TestCellsExpire(t *testing.T) {
	table := connect(t).Table(createFrom(t, hbase.TableSchema{Name: tableName(), Families: []hbase.Family{
		{Name: "d", TTL: time.Hour}, {Name: "e", TTL: time.Hour, MaxVersions: 3, MinVersions: 1},
	}}))
	ago := func(d time.Duration) int64 { return time.Now().Add(-d).UnixMilli() }
	brief := hbase.NewPut("r").SetAt("d:brief", ago(20*time.Minute), nil).Set("d:fresh", nil)
	brief.TTL = 10 * time.Minute
	_, err := table.Batch(t.Context(), brief, hbase.NewPut("r").SetAt("d:old", ago(2*time.Hour), nil).SetAt("d:recent", ago(20*time.Minute), nil).
		SetAt("e:q", ago(2*time.Hour), []byte("kept")).SetAt("e:q", ago(3*time.Hour), []byte("gone")))
	must(t, err)
	equal(t, "cells", readCells(t, table, hbase.Get{Key: "r", Versions: 3}), "d:fresh= d:recent= e:q=kept")
}

func TestOptionsReachTheServer(t *testing.T) {
	client, tap := tapped(t)
	table := client.Table(createTable(t))
	seen := make(chan string, 1)
	tap.SetHook(func(e *faultproxy.Exchange) faultproxy.Verdict {
		var request pb.MutateRequest
		if e.Method() == "Mutate" && proto.Unmarshal(e.Param, &request) == nil {
			m := request.GetMutation()
			seen <- fmt.Sprintf("%d %v %s=%s", e.Header.GetPriority(), m.GetDurability(), m.GetAttribute()[0].GetName(), m.GetAttribute()[0].GetValue())
		}
		return faultproxy.Forward
	})
	for durability, name := range map[hbase.Durability]string{
		hbase.SkipWAL: "SKIP_WAL", hbase.AsyncWAL: "ASYNC_WAL", hbase.SyncWAL: "SYNC_WAL", hbase.FsyncWAL: "FSYNC_WAL",
	} {
		put := hbase.NewPut(name).Set("d:v", valueOf(name))
		put.Durability, put.Priority, put.Attributes = durability, 7, hbase.Attributes{"who": []byte("me")}
		must(t, table.Apply(t.Context(), put))
		equal(t, "the request", <-seen, "7 "+name+" who=me")
		must(t, getFilled(t.Context(), table, name))
	}
}
