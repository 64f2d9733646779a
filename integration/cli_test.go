//go:build realhbase

package integration

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/remora-hbase/remora/internal/cli"
)

// command runs remora with the words of a line, in which $T is the table.
func command(t *testing.T, table, line string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	args := append([]string{"--url", clusterURL(), "--timeout", "2m"}, strings.Fields(strings.ReplaceAll(line, "$T", table))...)
	return cli.Run(t.Context(), args, &out, &errs), out.String(), errs.String()
}

// A step is a command, and its output or, if it fails, part of its message.
type step struct {
	line   string
	status int
	want   string
}

func session(t *testing.T, table string, steps []step) {
	t.Helper()
	for _, s := range steps {
		status, stdout, stderr := command(t, table, s.line)
		want := strings.ReplaceAll(s.want, "$T", table)
		if status != s.status || status == 0 && stdout != want || status != 0 && (stdout != "" || !strings.Contains(stderr, want)) {
			t.Fatalf("remora %s: exit %d, output %q, errors %q; want exit %d and %q", s.line, status, stdout, stderr, s.status, want)
		}
	}
}

func TestCommands(t *testing.T) {
	table := tableName()
	session(t, table, []step{
		{`create $T d e --split u#2 --split \xFF,`, 0, ""},
		{`create $T d`, 1, "$T"},
		{`scan $T --format json`, 0, "[]\n"},
		{`put $T u#1 d:name=Ada e:sum==1+1`, 0, ""},
		{`put $T u#2 d:name=张"三 d:n=-1.5`, 0, ""},
		{`put $T \xFF\x00 d:a\x3Db=\x1B[2J\x5C`, 0, ""},
		{`get $T u#1 d --format json`, 0, `{"key":"u#1","cells":{"d:name":"Ada"}}` + "\n"},
		{`get $T u#1`, 0, "KEY  COLUMN  VALUE\nu#1  d:name  Ada\nu#1  e:sum   =1+1\n"},
		{`--format jsonl get $T \xff\x00`, 0, `{"key":"\\xFF\\x00","cells":{"d:a=b":"\\x1B[2J\\x5C"}}` + "\n"},
		{`scan $T --prefix u# --format csv`, 0, "key,column,value\nu#1,d:name,Ada\nu#1,e:sum,\\x3D1+1\nu#2,d:n,-1.5\nu#2,d:name,\"张\"\"三\"\n"},
		{`scan $T --reverse --start u#2 --limit 1 --format json`, 0, "[\n" + `{"key":"u#2","cells":{"d:n":"-1.5","d:name":"张\"三"}}` + "\n]\n"},
		{`count $T`, 0, "3\n"},
		{`count $T --start u#2 --stop \xFF --format json`, 0, "1\n"},
		{`delete $T u#1 d:name`, 0, ""},
		{`get $T u#1 d:name`, 1, "row not found"},
		{`delete $T u#1`, 0, ""},
		{`count $T`, 0, "2\n"},
		{`put $T r nope:q=v`, 1, "family nope"},
		{`put $T r d=v`, 2, `"d" is not family:qualifier`},
		{`scan $T --start b --stop a`, 2, "above its stop"},
		{`drop $T`, 2, "--yes"},
	})

	_, stdout, _ := command(t, table, "ls")
	equal(t, "listed", slices.Contains(strings.Fields(stdout), table), true)
	session(t, table, []step{{`drop $T --yes`, 0, ""}, {`count $T`, 1, "table not found"}})
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, syscall.EPIPE }

func TestScanIntoAClosedPipeEndsQuietly(t *testing.T) {
	table := newTable(t)
	fill(t, table, numbered(0, 10000, 1))
	var stderr bytes.Buffer
	status := cli.Run(t.Context(), []string{"scan", table.Name(), "--url", clusterURL()}, closedPipe{}, &stderr)
	if status != 0 || stderr.Len() > 0 {
		t.Errorf("exit %d, errors %q", status, &stderr)
	}
}

func TestBenchCommand(t *testing.T) {
	const flags = " --rows 2000 --callers 4 --warmup 0 --duration 1s --format json"
	for _, line := range []string{
		"bench get --keep", "bench put --reuse", "bench mget --reuse", "bench load --reuse",
		"bench scan --reuse", "bench short-scan --reuse", "bench mixed --reuse",
	} {
		// On a busy machine a run this short may complete nothing.
		status, stdout, stderr := 1, "", "nothing completed"
		for try := 0; try < 5 && strings.Contains(stderr, "nothing completed"); try++ {
			status, stdout, stderr = command(t, "", line+flags)
			line = strings.Replace(line, "--keep", "--reuse", 1)
		}
		var result struct {
			Rate *float64 `json:"ops_per_s"`
			CPU  *float64 `json:"cpu_us_per_op"`
			P50  *float64 `json:"p50_ms"`
			P99  *float64 `json:"p99_ms"`
		}
		if err := json.Unmarshal([]byte(stdout), &result); err != nil || status != 0 ||
			slices.Contains([]*float64{result.Rate, result.CPU, result.P50, result.P99}, nil) || *result.Rate <= 0 {
			t.Fatalf("remora %s: exit %d, output %q, errors %q", line, status, stdout, stderr)
		}
	}
	session(t, "remora_bench", []step{
		{"bench get" + flags, 1, "--reuse"},
		{"bench get --reuse --rows 4000", 1, "row not found"},
		{"count $T", 0, "2000\n"},
		{"drop $T --yes", 0, ""},
	})
}
