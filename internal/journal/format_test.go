package journal

import (
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/record"
)

// The folder testdata/v1 was written in that format, and must open in every later release.
func TestFormatVersion1(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	var got []*hbase.Mutation
	visit := func(payload []byte, _ Ref, done bool) bool {
		m := new(hbase.Mutation)
		if _, err := record.Decode(payload, m); err == nil && !done {
			got = append(got, m)
		}
		return !done
	}
	j, damage, err := Open(dir, "c", "t", 4000, visit)
	must(t, err)
	more, err := j.Revive(visit)
	must(t, err)
	must(t, j.Close())

	put := hbase.NewPut("put").SetAt("d:a", 1000, []byte("x")).SetAt("d:b", 7, []byte("y"))
	put.TTL, put.Durability, put.Priority, put.Attributes = time.Hour, hbase.FsyncWAL, 5, hbase.Attributes{"name": []byte("value")}
	want := []*hbase.Mutation{put, hbase.NewDelete("row").At(1001), hbase.NewDeleteVersion("version", "d:a", 9), hbase.NewPut("rejected").SetAt("e:q", 1002, []byte("z"))}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" || len(damage)+len(more) > 0 {
		t.Errorf("with damage %v and %v:\n%s", damage, more, diff)
	}
}
