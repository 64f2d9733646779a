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

func TestDataCommands(t *testing.T) {
	session(t, createTable(t), []step{
		{`incr $T r d:n`, 0, "1\n"},
		{`incr $T r d:n -5`, 0, "-4\n"},
		{`incr $T r d:n 1.5`, 2, "whole number"},
		{`put $T a d:q=it's e:q=old --at 5`, 0, ""},
		{`put $T a e:q=new --at 1970-01-01T00:00:01Z`, 0, ""},
		{`incr $T a d:q`, 1, "not a long"},
		{`scan $T --columns e:q,d:n --format csv`, 0, "key,column,value\na,e:q,new\nr,d:n,\\xFF\\xFF\\xFF\\xFF\\xFF\\xFF\\xFF\\xFC\n"},
		{`scan $T --filter ValueFilter(=,'binary:it\x27s') --format csv`, 0, "key,column,value\na,d:q,it's\n"},
		{`count $T --filter NumberFilter('d','n',<,'long:0')`, 0, "1\n"},
		{`get $T a e --until 1000 --timestamps --format csv`, 0, "key,column,timestamp,value\na,e:q,5,old\n"},
		{`scan $T --filter PrefixFilter('\x27\x00',)x`, 2, "position 26"},
		{`scan $T --columns e --filter SingleColumnValueFilter('d','q',=,'binary:x')`, 2, "must select it"},
		{`delete $T a e:q --version 1000`, 0, ""},
		{`delete $T a d --up-to 4`, 0, ""},
		{`get $T a --format jsonl`, 0, `{"key":"a","cells":{"d:q":"it's","e:q":"old"}}` + "\n"},
	})
}

func TestAdminCommands(t *testing.T) {
	table := "ns" + tableName() + ":t"
	namespace, _, _ := strings.Cut(table, ":")
	output := func(line string) string {
		status, stdout, stderr := command(t, table, line)
		equal(t, line+": "+stderr, status, 0)
		return stdout
	}
	contains := func(line string, parts ...string) {
		t.Helper()
		for stdout := output(line); len(parts) > 0; parts = parts[1:] {
			if !strings.Contains(stdout, parts[0]) {
				t.Errorf("remora %s printed %q, which lacks %q", line, stdout, parts[0])
			}
		}
	}
	session(t, table, []step{
		{"namespace create " + namespace, 0, ""},
		{"namespace frob", 2, "no command"},
		{`create $T d e --split m --set d:ttl=24h --set OWNER=me`, 0, ""},
		{`alter $T --drop e`, 2, "--yes"},
		{`alter $T --set VERSIONS=2`, 2, "family's setting"},
		{`alter $T --set d:VERSIONS=many`, 2, "VERSIONS"},
		{`alter $T --add f --drop e --yes --set f:versions=4`, 0, ""},
		{`put $T r d:q=1`, 0, ""},
		{`snapshot create $T ` + namespace, 0, ""},
		{`truncate $T`, 2, "--yes"},
		{`truncate $T --yes`, 0, ""},
		{`count $T`, 0, "0\n"},
		{`split $T c`, 0, ""},
		{`move $T z`, 0, ""},
		{`merge $T z`, 1, "last"},
		{`flush $T`, 0, ""},
		{`compact $T --major`, 0, ""},
	})
	contains("regions $T --format json", `"end":"c"`, `"start":"m"`)
	contains("describe $T --format csv", ",enabled,true\n", ",OWNER,me\n", "d,TTL,86400\n", "f,VERSIONS,4\n")
	contains("describe $T --format json", `"enabled":true`, `"VERSIONS":"4"`)
	contains("snapshot ls --format csv", namespace+","+table+",20")
	contains("namespace ls", "\n"+namespace+"\n")
	contains("status --format jsonl", `"role":"region server"`, `"version":"`+clusterRelease())
	session(t, table, []step{
		{`snapshot clone ` + namespace + ` $T`, 1, "already exists"},
		{`snapshot restore --yes ` + namespace, 0, ""},
		{`count $T`, 0, "1\n"},
		{`disable $T`, 0, ""},
		{`count $T`, 1, "disabled"},
		{`enable $T`, 0, ""},
		{`snapshot drop --yes ` + namespace, 0, ""},
		{`namespace drop ` + namespace, 1, "empty"},
		{`drop $T --yes`, 0, ""},
		{`namespace drop ` + namespace, 0, ""},
	})
}
