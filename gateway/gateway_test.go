package gateway_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/gateway"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/testcert"
	"github.com/remora-hbase/remora/internal/thriftwire"
	t1 "github.com/remora-hbase/remora/internal/thriftwire/thrift1"
	"github.com/remora-hbase/remora/thrift"
)

// T1 and T5.
func TestEveryDialectOnOnePortAfterAnyPause(t *testing.T) {
	r := start(t, gateway.Config{Stall: 100 * time.Millisecond})
	var clients []client
	for _, d := range thriftwire.Dialects {
		used := r.dialAs(d)
		used.checkGet()
		clients = append(clients, used, r.dialAs(d))
	}
	time.Sleep(400 * time.Millisecond)
	for _, c := range clients {
		says(t, c.try("openScanner", new(t1.RowCall), nil), "refusal 1: Invalid method name")
		c.checkGet()
	}

	// The oldest header has no mark. These two calls also arrive together.
	old := length(13) + "getTableNames\x01" + length(0) + "\x00"
	for _, call := range []string{old, length(len(old)) + old} {
		c := r.dial()
		c.write(call + call)
		must(t, c.socket.(*net.TCPConn).CloseWrite())
		if said := c.farewell(); strings.Count(said, "\x80\x01\x00\x02") != 2 || !strings.HasSuffix(said, length(1)+"t\x00") {
			t.Errorf("got %q", said)
		}
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	r := start(t, gateway.Config{})
	c := r.dial()
	put := func(table, key, column string) *t1.BatchCall {
		return &t1.BatchCall{Table: table, Rows: []*t1.RowEdits{{Key: "first", Edits: []*t1.Edit{{Column: "d:a"}}}, {Key: key, Edits: []*t1.Edit{{Column: column}}}}}
	}
	says(t, c.try("mutateRows", put("t", "", "d:a"), nil), "exception 2: java.lang.IllegalArgumentException")
	says(t, c.try("mutateRows", put("t", "r", "d"), nil), "is not family:qualifier; nothing was written")
	if found, err := r.table.Exists(t.Context(), "first"); found || err != nil {
		t.Errorf("a refused batch wrote a row: %t, %v", found, err)
	}
	says(t, c.try("mutateRows", put("none", "r", "d:a"), nil), "exception 1: org.apache.hadoop.hbase.TableNotFoundException")
	says(t, c.try("mutateRows", put("t", "r", "x:a"), nil), "NoSuchColumnFamilyException")
	says(t, c.try("scannerOpenWithScan", &t1.ScanCall{Table: "t", Scan: &t1.Scan{Filter: new("Nope()")}}, nil), "Nope")
	says(t, c.try("createTable", &t1.CreateCall{Table: "t", Families: []*t1.Family{{Name: "d", Versions: 1}}}, nil), "exception 3: table name already in use")
	says(t, c.try("deleteTable", &thriftwire.NameCall{Name: "none"}, nil), "table does not exist")
	says(t, c.try("enableTable", &thriftwire.NameCall{Name: "t"}, nil), "TableNotDisabledException")
	c.checkGet()
	if got := r.metric(`call_seconds_count{method="mutateRows"}`) + r.metric(`call_errors_total{method="enableTable",type="TableNotDisabledException"}`); got != "41" {
		t.Errorf("the metrics are\n%s", r.web("/metrics").Body)
	}
}

func TestReadOnlyRefusesEveryChange(t *testing.T) {
	for api := 1; api <= 2; api++ {
		r := start(t, gateway.Config{API: api, ReadOnly: true})
		client, err := thrift.ConnectConfig(t.Context(), remora.Config{Thrift: remora.ThriftConfig{Servers: []string{r.addr}, API: api}})
		must(t, err)
		defer client.Close()
		table, a, ctx := client.Table("t"), admin.New(client), t.Context()
		_, conditional := table.CheckAndMutate(ctx, hbase.IfAbsent("d:x"), hbase.NewPut("r").Set("d:x", nil))
		for i, err := range []error{
			table.Put(ctx, "r", hbase.Values{"d:a": nil}), table.Delete(ctx, key(1)), table.Delete(ctx, key(1), "d"), conditional,
			table.Apply(ctx, hbase.NewIncrement("r").Add("d:n", 1)), table.Apply(ctx, hbase.NewAppend("r").Set("d:s", nil)),
			a.DropTable(ctx, "t"), client.Transport().DeleteTable(ctx, "t"), a.CreateTable(ctx, hbase.TableSchema{Name: "u", Families: []hbase.Family{{Name: "d"}}}),
		} {
			if err == nil || !strings.Contains(err.Error(), "read-only") || errors.Is(err, hbase.ErrOutcomeUnknown) {
				t.Errorf("change %d gave %v", i, err)
			}
		}
		if api == 1 { // as happybase reads a counter
			_, err := r.table.Increment(ctx, key(1), "d:n", 5)
			must(t, err)
			for column, want := range map[string]int64{"d:n": 5, "d:none": 0} {
				if n, err := table.Increment(ctx, key(1), column, 0); n != want || err != nil {
					t.Errorf("%s reads %d, %v", column, n, err)
				}
			}
		}
		if n, err := table.Count(ctx, hbase.Scan{}); n != rows || err != nil {
			t.Errorf("the table has %d rows, %v", n, err)
		}
	}
}

func TestTLSAdmitsOnlyKnownClients(t *testing.T) {
	ca, trusted := testcert.NewCA("ours"), x509.NewCertPool()
	trusted.AddCert(ca.Leaf)
	r := start(t, gateway.Config{TLS: &tls.Config{
		Certificates: []tls.Certificate{ca.Issue(time.Hour, "127.0.0.1").TLS()}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: trusted,
	}})
	get := func(base *tls.Config) error {
		client, err := thrift.ConnectConfig(t.Context(), remora.Config{Thrift: remora.ThriftConfig{Servers: []string{r.addr}}, TLS: remora.TLSConfig{Base: base}})
		if err == nil {
			defer client.Close()
			_, err = client.Table("t").Get(t.Context(), key(1))
		}
		return err
	}
	with := func(issuer testcert.Cert) *tls.Config {
		return &tls.Config{RootCAs: trusted, Certificates: []tls.Certificate{issuer.Issue(time.Hour, "client").TLS()}}
	}
	must(t, get(with(ca)))
	for i, base := range []*tls.Config{{RootCAs: trusted}, with(testcert.NewCA("theirs")), {RootCAs: x509.NewCertPool()}, nil} {
		if err := get(base); err == nil || errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "TLS") {
			t.Errorf("client %d got %v", i, err)
		}
	}
}

func TestShutdownLetsCallsAndScansFinish(t *testing.T) {
	r := start(t, gateway.Config{})
	idle, scanning, calling := r.dial(), r.dial(), r.dial()
	idle.checkGet()
	id := scanning.open(t1.Scan{})
	scanning.checkPage(id, 0, 10)

	calling.checkGet()
	calling.write(header("getRow") + "\x0b\x00\x01" + length(1) + "t\x0b\x00\x02" + length(3) + key(7) + "\x0b\x00\x09" + length(200_000) + strings.Repeat("x", 150_000))
	eventually(t, "the call has begun", func() bool { return r.metric("buffered_bytes") != "0" })
	if ready := r.web("/readyz"); ready.Code != http.StatusOK {
		t.Errorf("before the drain, /readyz gave %v", ready)
	}

	done := make(chan error)
	go func() { done <- r.Shutdown(t.Context()) }()
	if said := idle.farewell(); said != "" || r.web("/readyz").Code != http.StatusServiceUnavailable || r.web("/healthz").Code != http.StatusOK {
		t.Errorf("the idle client got %q, and /readyz gave %v", said, r.web("/readyz"))
	}
	calling.write(strings.Repeat("x", 50_000) + "\x00")
	says(t, calling.farewell(), "d:b")
	scanning.checkPage(id, 10, 1000)
	scanning.call("scannerClose", &thriftwire.ScannerCall{ID: id}, nil)
	must(t, <-done)
}

func TestShutdownEndsWithItsContext(t *testing.T) {
	r := start(t, gateway.Config{})
	c := r.dial()
	id := c.open(t1.Scan{})
	c.checkPage(id, 0, 1)
	c.checkPage(id, 1, 1)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := r.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) || c.farewell() != "" {
		t.Errorf("got %v", err)
	}
	eventually(t, "the region servers' scanners are closed", func() bool { return r.cluster.OpenScanners() == 0 })
}
