package integration

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/jbytes"
	"github.com/remora-hbase/remora/writer"
)

func TestExportThenImportGivesTheSameBytes(t *testing.T) {
	client, source, dir := connect(t), createTable(t, ","), t.TempDir()
	var puts []*hbase.Mutation
	for i, text := range append(awkwardKeys(), "key", "=1+1", "\ufeff", `\x41`, "\"\r\n\t", " é ", "{", "-1") {
		puts = append(puts, hbase.NewPut(text).SetAt("d:"+text, 0, []byte(text)).SetAt("d:"+text, int64(i+1), nil).SetAt("e:", 5, []byte(text)))
	}
	for i := range 5 { // a row that takes several lines
		puts = append(puts, hbase.NewPut("wide").SetAt(fmt.Sprint("d:", i%2), int64(i), bytes.Repeat([]byte{byte(i)}, 700_000)))
	}
	_, err := client.Table(source).Batch(t.Context(), puts...)
	must(t, err)
	dump := func(table string, versions int) (lines []string) {
		for row, err := range client.Table(table).Scan(t.Context(), hbase.Scan{Versions: versions}) {
			must(t, err)
			for _, c := range row.Cells {
				lines = append(lines, fmt.Sprint(row.Key, c.Column(), c.Timestamp*int64(min(versions-1, 1)), string(c.Value)))
			}
		}
		return lines
	}
	for file, versions := range map[string]int{"a.jsonl": 1, "b.JSONL.gz": 3, "c.csv": 3, "d.tsv.gz": 1} {
		path, target := filepath.Join(dir, file), createTable(t)
		session(t, source, []step{{fmt.Sprint("export $T ", path, " --versions ", versions), 0, ""}})
		session(t, target, []step{{"import $T " + path, 0, ""}})
		equal(t, "cells through "+file, dump(target, versions), dump(source, versions))
	}
}

func TestImportReportsEachBadLine(t *testing.T) {
	table, dir := createTable(t), t.TempDir()
	path, out := filepath.Join(dir, "in.csv"), filepath.Join(dir, "out.csv")
	must(t, os.WriteFile(path, []byte("Staff\nid;name;e:age\nu1;Ada;36\nu2;Bob;old\nu1;Ada L;-37\n;Eve;1\n"), 0o600))
	const load = " --key id --family d --type age=int"
	session(t, table, []step{
		{"import $T " + path + load, 1, `line 4: e:age: "old" is not of type int`},
		{"import $T " + path + load, 1, "line 6: its id is empty or missing\nremora: 2 lines were loaded, and 2 were not"},
		{"import $T " + path + " --key id", 1, "pass --family"},
		{"import $T " + path + " --key id --family f", 1, `has d, e, and not "f"`},
		{"import $T " + path + " --type age=number", 2, "COLUMN=TYPE"},
		{"export $T --type e:age=int --format csv", 0, "key,column,value\nu1,d:name,Ada L\nu1,e:age,-37\n"},
		{"export $T " + out + " --type e:age=long", 1, `row "u1", column "e:age": it is not of type long`},
		{"export missing " + out, 1, "table not found"},
	})
	equal(t, "the age", readCells(t, connect(t).Table(table), hbase.Get{Key: "u1", Columns: []string{"e"}}), "e:age="+string(jbytes.Int32(-37)))
	left, err := filepath.Glob(out + "*")
	must(t, err)
	equal(t, "files that failed exports left", left, nil)
}

func TestJournalCommands(t *testing.T) {
	table, dir := createTable(t), t.TempDir()
	w, err := writer.Open(t.Context(), connect(t), table, writer.Config{Journal: dir})
	must(t, err)
	must(t, w.Put(t.Context(), "r", values("f:q=v")))
	session(t, table, []step{{"journal replay " + dir, 1, "in use by another writer"}, {"journal status " + t.TempDir(), 1, "is not a journal"}})
	wantErr(t, w.Close(t.Context()), hbase.ErrFamilyNotFound)
	for line, want := range map[string]string{
		"status":   `"pending":0,"pending_bytes":0,"rejected":1,"table":"` + table,
		"rejected": `"cells":{"f:q":"v"},"key":"r","kind":"put"`,
	} {
		if status, out, _ := command(t, table, "journal --format json "+line+" "+dir); status != 0 || !strings.Contains(out, want) {
			t.Errorf("journal %s: exit %d, %s", line, status, out)
		}
	}
	session(t, table, []step{
		{"alter $T --add f", 0, ""},
		{"journal replay --rejected --format json " + dir, 0, `{"failed":0,"pending":0,"written":1}` + "\n"},
		{"get $T r --format csv", 0, "key,column,value\nr,f:q,v\n"},
	})
}
