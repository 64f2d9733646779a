package cli

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/remora-hbase/remora/remoratest"
)

func TestCommandCompressesAndExportsMetrics(t *testing.T) {
	cluster := remoratest.Start(t, remoratest.Config{})
	cluster.CreateTable("users", "d")
	var exported atomic.Bool
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		exported.Store(bytes.Contains(body, []byte("db.client.operation.duration")) && bytes.Contains(body, []byte("users")))
	}))
	defer collector.Close()
	t.Setenv("OTEL_METRICS_EXPORTER", "otlp")
	t.Setenv("OTEL_EXPORTER_OTLP_METRICS_ENDPOINT", collector.URL)
	var out bytes.Buffer
	if status := Run(t.Context(), []string{"put", "users", "r", "d:q=1", "--url", cluster.URL() + "?compression=snappy"}, &out, &out); status != 0 || !exported.Load() {
		t.Errorf("exit %d, exported %t: %s", status, exported.Load(), &out)
	}
}
