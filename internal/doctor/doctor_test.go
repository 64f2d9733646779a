package doctor

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/remoratest"
)

// examine returns a line for each finding.
func examine(t *testing.T, cfg remora.Config, patience time.Duration) string {
	var lines strings.Builder
	Examine(t.Context(), Patient{
		Config: func() (remora.Config, error) {
			cfg.ZNode = "/hbase"
			return cfg, nil
		},
		Connect: remora.ConnectConfig, Patience: patience,
	}, func(f Finding) { fmt.Fprintf(&lines, "%s %s: %s; %s\n", f.Verdict, f.Step, f.Detail, f.Fix) })
	return lines.String()
}

func want(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("no %q in:\n%s", part, got)
		}
	}
}

func TestHolesAndOverlaps(t *testing.T) {
	for bounds, faults := range map[string]string{
		"-":           "",
		"-a a-b b-":   "",
		"":            "a hole from the start to the end",
		"a-b":         "a hole from the start to 'a', a hole from 'b' to the end",
		"-a b-":       "a hole from 'a' to 'b'",
		"-b a-":       "an overlap from 'a' to 'b'",
		"-d a-b d-":   "an overlap from 'a' to 'b'",
		"- \xff-":     `an overlap from '\xFF' to the end`,
		"-a -a a-":    "an overlap from the start to 'a'",
		"-c a-b d-e ": "an overlap from 'a' to 'b', a hole from 'c' to 'd', a hole from 'e' to the end",
	} {
		table := table{name: "t"}
		for region := range strings.FieldsSeq(bounds) {
			start, end, _ := strings.Cut(region, "-")
			table.regions = append(table.regions, hbase.Region{Start: start, End: end})
		}
		if got := strings.ReplaceAll(strings.Join(table.faults(), ", "), "t has ", ""); got != faults {
			t.Errorf("%q: got %q", bounds, got)
		}
	}
}

func TestClockSkew(t *testing.T) {
	for skew, says := range map[time.Duration]string{
		time.Minute: "s ahead of this machine's", -time.Minute: "s behind this machine's", 3 * time.Second: "ok clock",
	} {
		cluster := remoratest.Start(t, remoratest.Config{})
		cluster.AdvanceClock(skew)
		want(t, examine(t, cluster.ClientConfig(), time.Minute), says, "ok read")
	}
}

func TestSickServersAreNamedAndTheRestChecked(t *testing.T) {
	cluster := remoratest.Start(t, remoratest.Config{Servers: 3})
	cluster.CreateTableFrom(hbase.TableSchema{Name: "app:t", Families: []hbase.Family{{Name: "d"}}}, "a", "b", "c")
	cluster.StopServer(1)
	defer cluster.FreezeServer(2)()
	cfg := cluster.ClientConfig()
	cfg.ZooKeeper = append(cfg.ZooKeeper, "no..name:2181")
	want(t, examine(t, cfg, 2*time.Second), "warn dns", "ok znode", "warn master", "dead: ", "ok region server", "fail region server", "HBase does not answer")
}

func TestForbiddenTableIsOnlyAWarningUnlessNamed(t *testing.T) {
	cluster := remoratest.Start(t, remoratest.Config{})
	cluster.CreateTable("t", "d")
	cluster.Inject(remoratest.Fault{Exception: remoratest.AccessDenied})
	got := examine(t, cluster.ClientConfig(), time.Minute)
	if want(t, got, "warn read"); strings.Contains(got, "fail") {
		t.Error(got)
	}
}

// serve answers each connection with some bytes, once it has spoken.
func serve(t *testing.T, reply string) string {
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	context.AfterFunc(t.Context(), func() { l.Close() })
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			_, _ = conn.Read(make([]byte, 1024))
			_, _ = io.WriteString(conn, reply)
			conn.Close()
		}
	}()
	return l.Addr().String()
}

func TestPortsAreToldApart(t *testing.T) {
	web := httptest.NewServer(nil)
	defer web.Close()
	secure := httptest.NewUnstartedServer(nil)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	for addr, says := range map[string]string{
		secure.Listener.Addr().String():              "speaks TLS",
		web.Listener.Addr().String():                 "speaks HTTP",
		serve(t, "\x80\x01\x00\x03"):                 "use hbase+thrift://",
		serve(t, "\x00\x00\x00\x04\x80\x01\x00\x03"): "?framed=true",
		serve(t, "\x15\x03\x03\x00\x02\x02\x0a"):     "speaks TLS",
		serve(t, ""):                                 "maxClientCnxns",
	} {
		want(t, examine(t, remora.Config{ZooKeeper: []string{addr}}, 2*time.Second), "fail zookeeper", says)
	}
}

func FuzzKindOfReply(f *testing.F) {
	f.Add("HTTP/1.1 400")
	f.Fuzz(func(t *testing.T, reply string) {
		if kind := kindOfReply(strings.NewReader(reply)); (kind == httpPort) != strings.HasPrefix(reply, "HTTP/") {
			t.Fatalf("%q is %q", reply, kind)
		}
	})
}
