package otelremora

import (
	"context"
	"errors"
	"net"
	"strconv"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"

	"github.com/remora-hbase/remora/telemetry"
)

type instruments struct {
	meter metric.Meter

	duration, requests, dials metric.Float64Histogram
	rows                      metric.Int64Histogram
	retries, bytes            metric.Int64Counter

	// perServer[i] observes serverGauges[i].
	perServer []metric.Int64ObservableUpDownCounter
	regions   metric.Int64ObservableUpDownCounter
}

var serverGauges = []struct {
	name, unit, help string
	read             func(telemetry.Server) int
}{
	{"remora.server.connections", "{connection}", "Open sockets.", func(s telemetry.Server) int { return s.Sockets }},
	{"remora.server.calls", "{call}", "Reads and writes in progress.", func(s telemetry.Server) int { return s.Calls }},
	{"remora.server.queued", "{action}", "Actions that wait to be sent.", func(s telemetry.Server) int { return s.Queued + s.Held }},
	{"remora.server.scanners", "{scanner}", "Open scanners.", func(s telemetry.Server) int { return s.Scanners }},
	{"remora.server.cut_off", "{server}", "1 while the server is cut off for not answering.", func(s telemetry.Server) int {
		if s.CutOff {
			return 1
		}
		return 0
	}},
}

func (m *instruments) create(meter metric.Meter) (err error) {
	seconds := func(name, help string) metric.Float64Histogram {
		h, e := meter.Float64Histogram(name, metric.WithUnit("s"), metric.WithDescription(help),
			metric.WithExplicitBucketBoundaries(0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 5, 10))
		err = errors.Join(err, e)
		return h
	}
	counter := func(name, unit, help string) metric.Int64Counter {
		c, e := meter.Int64Counter(name, metric.WithUnit(unit), metric.WithDescription(help))
		err = errors.Join(err, e)
		return c
	}
	gauge := func(name, unit, help string) metric.Int64ObservableUpDownCounter {
		g, e := meter.Int64ObservableUpDownCounter(name, metric.WithUnit(unit), metric.WithDescription(help))
		err = errors.Join(err, e)
		return g
	}
	m.meter = meter
	m.rows, err = meter.Int64Histogram("db.client.response.returned_rows", metric.WithUnit("{row}"), metric.WithDescription("Rows that a read returned."),
		metric.WithExplicitBucketBoundaries(1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000))
	m.duration = seconds("db.client.operation.duration", "Time of an operation, with its retries.")
	m.dials = seconds("db.client.connection.create_time", "Time to open a connection, with TLS and its login.")
	m.requests = seconds("remora.request.duration", "Time of one request to a server.")
	m.retries = counter("remora.retries", "{retry}", "Failed attempts that another followed.")
	m.bytes = counter("remora.request.io", "By", "Bytes of requests and replies, before compression and encryption.")
	m.regions = gauge("remora.cached_regions", "{region}", "Regions whose server is cached.")
	for _, g := range serverGauges {
		m.perServer = append(m.perServer, gauge(g.name, g.unit, g.help))
	}
	return err
}

func server(addr string) []attribute.KeyValue {
	host, port, _ := net.SplitHostPort(addr)
	if n, err := strconv.Atoi(port); err == nil {
		return []attribute.KeyValue{semconv.ServerAddress(host), semconv.ServerPort(n)}
	}
	return nil
}

func (r *reporter) request(req telemetry.Request) {
	ctx, attrs := context.Background(), r.with(server(req.Server)...)
	r.bytes.Add(ctx, int64(req.Sent), metric.WithAttributes(append(attrs, semconv.NetworkIODirectionTransmit)...))
	r.bytes.Add(ctx, int64(req.Received), metric.WithAttributes(append(attrs, semconv.NetworkIODirectionReceive)...))
	r.requests.Record(ctx, req.Duration.Seconds(), metric.WithAttributes(append(append(attrs, semconv.RPCMethod(req.Method)), failure(req.Err)...)...))
}

func (r *reporter) dial(d telemetry.Dial) {
	attrs := append(r.with(semconv.DBClientConnectionPoolName(d.Server)), failure(d.Err)...)
	r.dials.Record(context.Background(), d.Duration.Seconds(), metric.WithAttributes(attrs...))
}

func (r *reporter) open(state func() telemetry.State) (closed func()) {
	observed := []metric.Observable{r.regions}
	for _, g := range r.perServer {
		observed = append(observed, g)
	}
	registration, err := r.meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		now := state()
		for _, s := range now.Servers {
			attrs := metric.WithAttributes(r.with(server(s.Addr)...)...)
			for i, g := range serverGauges {
				o.ObserveInt64(r.perServer[i], int64(g.read(s)), attrs)
			}
		}
		for _, t := range now.Tables {
			o.ObserveInt64(r.regions, int64(t.Regions), metric.WithAttributes(r.with(semconv.DBCollectionName(t.Name))...))
		}
		return nil
	}, observed...)
	if err != nil {
		otel.Handle(err)
		return nil
	}
	return func() {
		if err := registration.Unregister(); err != nil {
			otel.Handle(err)
		}
	}
}
