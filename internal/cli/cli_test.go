package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bytetext"
)

func TestWrongUsageExitsWithTwo(t *testing.T) {
	t.Setenv("REMORA_URL", "")
	t.Setenv("HBASE_CONF_DIR", "")
	for line, says := range map[string]string{
		"scn t":                               "scan",
		"get t":                               "ROW is missing",
		"put t r":                             "FAMILY:QUALIFIER=VALUE is missing",
		"put t r d:q":                         "is not family:qualifier=value",
		`get t \xZ`:                           "two hex digits",
		"ls extra":                            `unexpected argument "extra"`,
		"ls --nope":                           "--nope",
		"ls --format xml":                     "table, json, jsonl, csv or tsv",
		"ls":                                  "REMORA_URL",
		"ls --url=":                           "--url is empty",
		"ls --url h?nope=1":                   `unknown key "nope"`,
		"ls --site missing.xml":               "missing.xml",
		"ls --url h --timeout 0":              "--timeout",
		"scan t --limit 0":                    "--limit",
		"drop t":                              "--yes",
		"drop \x1b[2J":                        `\x1B[2J`,
		"list":                                "ls",
		"scan t --limt 1":                     "did you mean --limit?",
		"delete t":                            "ROW is missing",
		"delete t --prefix= --yes":            "--prefix is empty",
		"delete t r --prefix p --yes":         "not both",
		"delete t r --dry-run":                "needs --prefix",
		"delete t --prefix p":                 "--yes",
		"delete t --prefix p --up-to 5 --yes": "up-to",
		"put t r d:n=1.5 --type n=long":       "not of type long",
		"put t r d:n=1 --type m=long":         "no such column",
		"put t r d:n=1 --type n=lung":         "COLUMN=TYPE",
		"get t a --type key=text+time":        "the 2 parts",
		"scan t --salt 0":                     "1 to 256",
		"doctor":                              "REMORA_URL",
		"bench nope":                          "short-scan",
		"bench get --callers 0":               "--callers",
	} {
		var stdout, stderr bytes.Buffer
		if status := Run(t.Context(), strings.Fields(line), &stdout, &stderr); status != exitUsage || stdout.Len() > 0 || !strings.Contains(stderr.String(), says) {
			t.Errorf("remora %s: exit %d, output %q, errors %q; want them to say %q", line, status, &stdout, &stderr, says)
		}
	}
}

func printed(f format, view rowView, failure error, rows ...hbase.Row) (string, error) {
	var stdout bytes.Buffer
	read := func(yield func(hbase.Row, error) bool) {
		for _, row := range rows {
			yield(row, nil)
		}
		if failure != nil {
			yield(hbase.Row{}, failure)
		}
	}
	a := &app{stdout: &stdout, format: f}
	err := a.printRows(context.Background(), func(context.Context) iter.Seq2[hbase.Row, error] { return read }, view)
	return stdout.String(), err
}

var versioned = hbase.Row{Key: "k", Cells: []hbase.Cell{
	{Family: "d", Qualifier: "a", Timestamp: 2, Value: []byte("new")},
	{Family: "d", Qualifier: "a", Timestamp: 1, Value: []byte("old")},
	{Family: "e", Qualifier: "a", Timestamp: 3, Value: []byte("@x")},
}}

func TestVersionsInEachFormat(t *testing.T) {
	for f, want := range map[format]string{
		formatTable: "KEY  COLUMN  TIMESTAMP  VALUE\nk    d:a     2          new\nk    d:a     1          old\nk    e:a     3          @x\n",
		formatCSV:   "key,column,timestamp,value\nk,d:a,2,new\nk,d:a,1,old\nk,e:a,3,\\x40x\n",
		formatJSONL: `{"key":"k","cells":{"d:a":[{"timestamp":2,"value":"new"},{"timestamp":1,"value":"old"}],"e:a":[{"timestamp":3,"value":"@x"}]}}` + "\n",
	} {
		if got, err := printed(f, rowView{versions: 2}, nil, versioned); got != want || err != nil {
			t.Errorf("%s: %v\n%s", f, err, cmp.Diff(want, got))
		}
	}
}

func TestFailedScanLeavesJSONIncomplete(t *testing.T) {
	failure := errors.New("failure")
	if got, err := printed(formatJSON, rowView{versions: 2}, failure, versioned); !errors.Is(err, failure) || json.Valid([]byte(got)) {
		t.Errorf("got %s, %v", got, err)
	}
}

func FuzzJSONHoldsAnyBytes(f *testing.F) {
	f.Add("k\"\\\x00", "q\u2028", []byte("\xff张"))
	f.Fuzz(func(t *testing.T, key, qualifier string, value []byte) {
		row := hbase.Row{Key: key, Cells: []hbase.Cell{{Family: "d", Qualifier: qualifier, Value: value}}}
		text, err := printed(formatJSON, rowView{}, nil, row, row)
		var got []struct {
			Key   string
			Cells map[string]string
		}
		if err := errors.Join(err, json.Unmarshal([]byte(text), &got)); err != nil || len(got) != 2 ||
			got[1].Key != bytetext.Escape(key) || got[1].Cells[bytetext.Escape("d:"+qualifier)] != bytetext.Escape(string(value)) {
			t.Fatalf("got %s, %v", text, err)
		}
	})
}

func TestCalculators(t *testing.T) {
	site := filepath.Join(t.TempDir(), "hbase-site.xml")
	if err := os.WriteFile(site, []byte(`<configuration>
		<property><name>hbase.client.operation.timeout</name><value>7000</value></property>
		<property><name>hbase.rootdir</name><value>/data</value></property></configuration>`), 0o600); err != nil {
		t.Fatal(err)
	}
	// The Java figures are those that bench/timeouts measured.
	const java = "timeouts --format json --set hbase.rpc.timeout=2000 --set hbase.client.pause=300 --set hbase.client.retries.number=6 --site SITE --client "
	for line, wants := range map[string][]string{
		"timeouts --site SITE --format json": {`"get":{"worst_case_ms":7000,`, `"scan":{"worst_case_ms":7000,`, "Remora ignores hbase.rootdir."},
		"timeouts --set timeout=2s":          {"get, worst case 2s", "#====="},
		java + "java-0.96":                   {`"frozen_server_ms":4900,"dead_server_ms":2400`, `"put":{"worst_case_ms":null`, "attempt-floor", "scan-escapes"},
		java + "java-1":                      {`"frozen_server_ms":7800,"dead_server_ms":12300`, "meta-unbounded"},
		java + "java-2":                      {`"frozen_server_ms":6900`, "retries-unreachable"},

		"size --columns 1 --key-bytes 16 --value-bytes 100 --writers 3 --servers 2 --format json": {
			`"java_heap_bytes":464`, `"wire_bytes":149`, `"java_puts_per_flush":4520`, `"client_memory_bytes":6291456`, `"server_memory_bytes":125829120`,
		},
		"size --columns 1 --key-bytes 16 --value-bytes 3000000": {"saves no round trips"},
	} {
		var out, errs strings.Builder
		status := Run(t.Context(), strings.Fields(strings.ReplaceAll(line, "SITE", site)), &out, &errs)
		for _, want := range wants {
			if status != 0 || !strings.Contains(out.String(), want) {
				t.Errorf("%s: exit %d, and no %s in:\n%s%s", line, status, want, &out, &errs)
			}
		}
	}
}
