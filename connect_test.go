package remora

import (
	"context"
	"errors"
	"io"
	"net"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/remora-hbase/remora/hbase"
)

type dialer = func(ctx context.Context, network, addr string) (net.Conn, error)

func failWith(err error) dialer {
	return func(context.Context, string, string) (net.Conn, error) { return nil, err }
}

// answerWith is a server that reads whatever comes, and sends the given bytes.
func answerWith(stream string) dialer {
	return func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go func() { _, _ = server.Write([]byte(stream)) }()
		go func() { _, _ = io.Copy(io.Discard, server) }()
		return client, nil
	}
}

func hang(ctx context.Context, _, _ string) (net.Conn, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

// emptyZNode is a ZooKeeper whose first znode holds nothing.
var emptyZNode = answerWith("\x00\x00\x00\x24" + strings.Repeat("\x00", 19) + "\x10" + strings.Repeat("p", 16) +
	"\x00\x00\x00\x14" + "\x00\x00\x00\x01" + strings.Repeat("\x00", 16))

// H1 and H2. The clock is synctest's, which also fails a test that leaves a
// goroutine behind.
func TestConnectFailures(t *testing.T) {
	const deadline = 30 * time.Second
	for name, c := range map[string]struct {
		url  string
		dial dialer
		took time.Duration
		step hbase.Step
		says string
	}{
		"dead quorum":      {"a,b", failWith(syscall.ECONNREFUSED), deadline, hbase.StepZooKeeper, "b:2181: " + syscall.ECONNREFUSED.Error()},
		"one attempt":      {"a?attempts=1", failWith(syscall.ECONNREFUSED), 0, hbase.StepZooKeeper, syscall.ECONNREFUSED.Error()},
		"dial hangs":       {"a?timeout=1s", hang, time.Second, hbase.StepZooKeeper, "no answer"},
		"silent ZooKeeper": {"a", answerWith(""), deadline, hbase.StepZooKeeper, "no answer"},
		"unknown host":     {"a", failWith(&net.DNSError{Name: "a", Err: "no such host", IsNotFound: true}), 0, hbase.StepZooKeeper, "no such host"},
		"empty znode":      {"a", emptyZNode, deadline, hbase.StepZooKeeper, "/hbase/meta-region-server is empty"},
		"Thrift port":      {"a", answerWith("\x80\x01\x00\x03"), 0, hbase.StepZooKeeper, "client port"},
		"HTTP as registry": {"hbase+rpc://a", answerWith("HTTP/1.1 400"), 0, hbase.StepRegistry, "not HBase's RPC protocol"},
		"silent registry":  {"hbase+rpc://a", answerWith(""), deadline, hbase.StepRegistry, "is it an RPC port"},
		"registry refuses": {"hbase+rpc://a", failWith(syscall.ECONNREFUSED), deadline, hbase.StepRegistry, syscall.ECONNREFUSED.Error()},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cfg, err := ParseConfig(c.url)
				if err != nil {
					t.Fatal(err)
				}
				cfg.Dial = c.dial
				start := time.Now()
				_, err = ConnectConfig(context.Background(), cfg)
				e, _ := errors.AsType[*hbase.OpError](err)
				if took := time.Since(start); e == nil || took != c.took || e.Step != c.step || !strings.HasPrefix(e.Server, "a:") ||
					!strings.Contains(err.Error(), c.says) || errors.Is(err, context.DeadlineExceeded) != (took > 0) {
					t.Errorf("after %v: %v", took, err)
				}
			})
		})
	}
}

func TestLibraryLinksLittle(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", ".", "./admin", "./telemetry").Output()
	if err != nil {
		t.Fatal(err)
	}
	for module := range strings.FieldsSeq(string(out)) {
		if !slices.Contains([]string{"github.com/remora-hbase/remora", "google.golang.org/protobuf", "golang.org/x/time"}, module) {
			t.Errorf("the library links %s", module)
		}
	}
}
