package otelremora_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/otelremora"
	"github.com/remora-hbase/remora/remoratest"
)

type rig struct {
	cluster *remoratest.Cluster
	client  *remora.Client
	spans   *tracetest.SpanRecorder
	tracer  trace.Tracer
	metrics *sdkmetric.ManualReader
}

func newRig(t testing.TB, rowKeys bool) rig {
	t.Helper()
	r := rig{cluster: remoratest.Start(t, remoratest.Config{}), spans: tracetest.NewSpanRecorder(), metrics: sdkmetric.NewManualReader()}
	r.cluster.CreateTable("users", "d")
	tracers := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(r.spans))
	cfg, err := r.cluster.ClientConfig(), error(nil)
	if cfg.Hooks, err = otelremora.Hooks(otelremora.Config{
		TracerProvider: tracers, MeterProvider: sdkmetric.NewMeterProvider(sdkmetric.WithReader(r.metrics)), RowKeys: rowKeys,
	}); err == nil {
		r.client, err = remora.ConnectConfig(t.Context(), cfg)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.client.Close)
	r.tracer = tracers.Tracer("test")
	return r
}

func (r rig) collect(t *testing.T) map[string]metricdata.Aggregation {
	t.Helper()
	var data metricdata.ResourceMetrics
	if err := r.metrics.Collect(t.Context(), &data); err != nil {
		t.Fatal(err)
	}
	byName := map[string]metricdata.Aggregation{}
	for _, m := range data.ScopeMetrics[0].Metrics {
		byName[m.Name] = m.Data
	}
	return byName
}

func spell(attrs []attribute.KeyValue) string {
	set := attribute.NewSet(slices.DeleteFunc(attrs, func(a attribute.KeyValue) bool { return strings.HasPrefix(string(a.Key), "server.") })...)
	return set.Encoded(attribute.DefaultEncoder())
}

func TestSpansAndMetricsFollowTheConventions(t *testing.T) {
	r := newRig(t, false)
	ctx, parent := r.tracer.Start(t.Context(), "parent")
	table := r.client.Table("users")
	r.cluster.Inject(remoratest.Fault{Calls: remoratest.Writes, Times: 1, Exception: "org.apache.hadoop.hbase.RegionTooBusyException"})
	if err := table.Put(ctx, "private-key", hbase.Values{"d:q": []byte("private-value")}); err != nil {
		t.Fatal(err)
	}
	_, _ = table.GetMany(ctx, []string{"private-key", "absent"})
	_, _ = table.Get(ctx, "absent")
	_, _ = table.Increment(ctx, "private-key", "d:q", 1)
	_, _ = table.Count(ctx, hbase.Scan{Start: "private"})

	var got []string
	for _, span := range r.spans.Ended() {
		if span.Parent().SpanID() != parent.SpanContext().SpanID() || span.SpanKind() != trace.SpanKindClient {
			t.Errorf("%s is not a client span of its caller's", span.Name())
		}
		text := strings.NewReplacer("db.collection.name=users,db.namespace=default,", "", ",db.system.name=hbase", " hbase").Replace(spell(span.Attributes()))
		if span.Status().Code == codes.Error {
			text += " ! " + span.Status().Description
		}
		for _, event := range span.Events() {
			text += " " + event.Name + " " + spell(event.Attributes)
		}
		got = append(got, span.Name()+": "+text)
	}
	if diff := cmp.Diff([]string{
		"put users: db.operation.name=put hbase retry db.response.status_code=RegionTooBusyException,error.type=RegionTooBusyException,hbase.attempt=1",
		"get_many users: db.operation.batch.size=2,db.operation.name=get_many,db.response.returned_rows=1 hbase",
		"get users: db.operation.name=get,db.response.returned_rows=0 hbase",
		"increment users: db.operation.name=increment,db.response.status_code=DoNotRetryIOException hbase,error.type=DoNotRetryIOException," +
			"hbase.failed_rows=1 ! DoNotRetryIOException",
		"scan users: db.operation.name=scan,db.response.returned_rows=1 hbase",
	}, got); diff != "" {
		t.Error(diff)
	}

	metrics := r.collect(t)
	if n := len(metrics["db.client.operation.duration"].(metricdata.Histogram[float64]).DataPoints); n != len(got) {
		t.Errorf("%d kinds of operation have a duration, want %d", n, len(got))
	}
	for _, name := range []string{"remora.retries", "remora.cached_regions"} {
		if points := metrics[name].(metricdata.Sum[int64]).DataPoints; len(points) != 1 || points[0].Value != 1 {
			t.Errorf("%s is %+v, want 1", name, points)
		}
	}
	for _, name := range []string{
		"db.client.response.returned_rows", "db.client.connection.create_time", "remora.request.duration", "remora.request.io", "remora.server.cut_off",
	} {
		if metrics[name] == nil {
			t.Errorf("there is no %s", name)
		}
	}
	if text := fmt.Sprintf("%+v", metrics); strings.Contains(text, "private") {
		t.Errorf("a key or a value is in %s", text)
	}
	if r.client.Close(); r.collect(t)["remora.cached_regions"] != nil {
		t.Error("a closed client is still observed")
	}
}

func TestRowKeysComeOnRequest(t *testing.T) {
	r := newRig(t, true)
	_, _ = r.client.Table("users").Get(t.Context(), "a\xff", "nope")
	span := r.spans.Ended()[0]
	if !slices.Contains(span.Attributes(), attribute.String("hbase.row_key", `a\xFF`)) || !strings.Contains(span.Status().Description, "nope") {
		t.Errorf("the span has %v and %v", span.Attributes(), span.Status())
	}
}
