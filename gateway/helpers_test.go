package gateway_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/gateway"
	"github.com/remora-hbase/remora/hbase"
	_ "github.com/remora-hbase/remora/internal/seeded"
	"github.com/remora-hbase/remora/internal/thriftwire"
	t1 "github.com/remora-hbase/remora/internal/thriftwire/thrift1"
	"github.com/remora-hbase/remora/remoratest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func says(t testing.TB, failure, want string) {
	t.Helper()
	if failure == "" || !strings.Contains(failure, want) {
		t.Errorf("got failure %q, want one that says %q", failure, want)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}

// A rig is a gateway to a cluster with rows 000 to 099 in table t, each with columns d:a
// to d:c, whose values are its key.
type rig struct {
	*gateway.Server
	t       testing.TB
	addr    string
	cluster *remoratest.Cluster
	table   *remora.Table
}

const rows = 100

func key(i int) string { return fmt.Sprintf("%03d", i) }

func start(t testing.TB, cfg gateway.Config) rig {
	t.Helper()
	r := rig{t: t, cluster: remoratest.Start(t, remoratest.Config{ScannerLease: time.Second})}
	r.table = r.cluster.CreateTableFrom(hbase.TableSchema{Name: "t", Families: []hbase.Family{{Name: "d", MaxVersions: 9}, {Name: "e", MaxVersions: 9}}}, key(50))
	for i := range rows {
		v := []byte(key(i))
		must(t, r.table.Put(t.Context(), key(i), hbase.Values{"d:a": v, "d:b": v, "d:c": v}))
	}
	// Small pages keep a scan open on a region server.
	settings := r.cluster.ClientConfig()
	settings.ScanPageSize = 500
	client, err := remora.ConnectConfig(t.Context(), settings)
	must(t, err)
	t.Cleanup(client.Close)
	r.Server, err = gateway.New(client, cfg)
	must(t, err)
	t.Cleanup(r.Close)
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	go r.Serve(l) //nolint:errcheck // Close ends it
	r.addr = l.Addr().String()
	return r
}

func (r rig) web(path string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	r.Handler().ServeHTTP(w, httptest.NewRequestWithContext(r.t.Context(), http.MethodGet, path, nil))
	return w
}

// metric returns a series' value, or "".
func (r rig) metric(series string) string {
	_, rest, _ := strings.Cut(r.web("/metrics").Body.String(), "\nremora_gateway_"+series+" ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

// A client makes raw calls.
type client struct {
	*thriftwire.Conn
	t      testing.TB
	socket net.Conn
}

func (r rig) dial() client { return r.dialAs(thriftwire.Dialect{}) }

func (r rig) dialAs(d thriftwire.Dialect) client {
	r.t.Helper()
	socket, err := new(net.Dialer).DialContext(r.t.Context(), "tcp", r.addr)
	must(r.t, err)
	r.t.Cleanup(func() { socket.Close() })
	must(r.t, socket.SetDeadline(time.Now().Add(2*time.Minute)))
	c := client{thriftwire.NewConn(socket, thriftwire.Limits{Bytes: 1 << 30, Elements: 1 << 30}), r.t, socket}
	c.Speak(d)
	return c
}

// try returns how a call failed, or "".
func (c client) try(method string, args thriftwire.Writable, result thriftwire.Result) string {
	switch reply, _, err := c.Call(method, args, result); {
	case err != nil:
		return "socket: " + err.Error()
	case reply.Refusal != nil:
		return fmt.Sprintf("refusal %d: %v", reply.Refusal.TypeId(), reply.Refusal)
	case reply.Thrown != nil:
		return fmt.Sprintf("exception %d: %s", reply.Thrown.Field, reply.Thrown.Message)
	}
	return ""
}

func (c client) call(method string, args thriftwire.Writable, result thriftwire.Result) {
	c.t.Helper()
	if failure := c.try(method, args, result); failure != "" {
		c.t.Fatalf("%s: %s", method, failure)
	}
}

func (c client) checkGet() {
	c.t.Helper()
	var reply t1.RowsReply
	if c.call("getRow", &t1.RowCall{Table: "t", Key: key(7)}, &reply); len(reply.Value) != 1 || string(reply.Value[0].Cells["d:b"].Value) != key(7) {
		c.t.Errorf("the get gave %v", reply.Value)
	}
}

func (c client) open(scan t1.Scan) int32 {
	c.t.Helper()
	var id thriftwire.IntReply
	c.call("scannerOpenWithScan", &t1.ScanCall{Table: "t", Scan: &scan}, &id)
	return id.Value
}

func (c client) fetch(id, n int32) (found []hbase.Row, failure string) {
	var reply t1.RowsReply
	failure = c.try("scannerGetList", &thriftwire.ScannerCall{ID: id, Rows: &n}, &reply)
	for _, row := range reply.Value {
		found = append(found, row.Convert())
	}
	return found, failure
}

// checkPage fetches n rows, which must be those from first on.
func (c client) checkPage(id int32, first, n int) {
	c.t.Helper()
	found, failure := c.fetch(id, int32(n))
	if n = max(min(n, rows-first), 0); failure != "" || len(found) != n || n > 0 && (found[0].Key != key(first) || found[n-1].Key != key(first+n-1)) {
		c.t.Fatalf("want %d rows from %d, got %v %s", n, first, found, failure)
	}
}

// farewell returns all that the gateway says before it closes the socket.
func (c client) farewell() string {
	c.t.Helper()
	said, err := io.ReadAll(c.socket)
	must(c.t, err)
	return string(said)
}

func (c client) write(raw string) {
	c.t.Helper()
	_, err := io.WriteString(c.socket, raw)
	must(c.t, err)
}

func length(n int) string { return string(binary.BigEndian.AppendUint32(nil, uint32(n))) }

// header begins a binary call.
func header(method string) string {
	return "\x80\x01\x00\x01" + length(len(method)) + method + length(0)
}
