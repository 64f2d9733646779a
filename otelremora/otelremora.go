// Package otelremora reports a client's calls to OpenTelemetry, as spans and metrics that
// follow its conventions for databases.
//
//	cfg.Hooks, err = otelremora.Hooks(otelremora.Config{})
package otelremora

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bytetext"
	"github.com/remora-hbase/remora/telemetry"
)

// Config says where telemetry goes. A zero field takes its default.
type Config struct {
	// The defaults are the global providers.
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
	// Propagator writes the headers that servers are sent. The default is W3C Trace
	// Context alone, with no baggage.
	Propagator propagation.TextMapPropagator
	// Attributes go on every span and metric, as to tell one client from another.
	Attributes []attribute.KeyValue
	// RowKeys adds to spans the row's key, and the text of errors, which can quote
	// keys and values.
	RowKeys bool
}

const scope = "github.com/remora-hbase/remora/otelremora"

type reporter struct {
	Config
	tracer trace.Tracer
	instruments
}

// Hooks returns the value for remora.Config.Hooks.
func Hooks(cfg Config) (telemetry.Hooks, error) {
	if cfg.TracerProvider == nil {
		cfg.TracerProvider = otel.GetTracerProvider()
	}
	if cfg.MeterProvider == nil {
		cfg.MeterProvider = otel.GetMeterProvider()
	}
	if cfg.Propagator == nil {
		cfg.Propagator = propagation.TraceContext{}
	}
	r := &reporter{Config: cfg, tracer: cfg.TracerProvider.Tracer(scope, trace.WithSchemaURL(semconv.SchemaURL))}
	if err := r.create(cfg.MeterProvider.Meter(scope, metric.WithSchemaURL(semconv.SchemaURL))); err != nil {
		return telemetry.Hooks{}, err
	}
	return telemetry.Hooks{
		Operation: r.operation, Retry: r.retry, Request: r.request, Dial: r.dial, Trace: r.trace, Open: r.open, RowKeys: cfg.RowKeys,
	}, nil
}

// with returns the attributes that everything has, and more.
func (r *reporter) with(more ...attribute.KeyValue) []attribute.KeyValue {
	const spare = 4
	all := make([]attribute.KeyValue, 0, 1+len(r.Attributes)+len(more)+spare)
	return append(append(append(all, semconv.DBSystemNameHBase), r.Attributes...), more...)
}

func failure(err error) []attribute.KeyValue {
	if err == nil {
		return nil
	}
	attrs := []attribute.KeyValue{semconv.ErrorTypeKey.String(telemetry.ErrorType(err))}
	if e, ok := errors.AsType[*hbase.ServerError](err); ok {
		attrs = append(attrs, semconv.DBResponseStatusCode(e.Name()))
	}
	return attrs
}

func (r *reporter) operation(ctx context.Context, op telemetry.Operation) (context.Context, func(telemetry.Outcome)) {
	name, attrs := op.Name, r.with(semconv.DBOperationName(op.Name))
	if op.Table != "" {
		namespace := op.Table[:max(strings.IndexByte(op.Table, ':'), 0)]
		name, attrs = name+" "+op.Table, append(attrs, semconv.DBCollectionName(op.Table), semconv.DBNamespace(cmp.Or(namespace, "default")))
	}
	start := time.Now()
	ctx, span := r.tracer.Start(ctx, name, trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(attrs...))
	if op.Batch > 1 {
		span.SetAttributes(semconv.DBOperationBatchSize(op.Batch))
	}
	if op.Key != "" {
		span.SetAttributes(attribute.String("hbase.row_key", bytetext.Escape(op.Key)))
	}
	return ctx, func(o telemetry.Outcome) {
		failed := failure(o.Err)
		set := metric.WithAttributeSet(attribute.NewSet(append(attrs, failed...)...))
		r.duration.Record(ctx, time.Since(start).Seconds(), set)
		if op.Name == "get" || op.Name == "get_many" || op.Name == "scan" {
			r.rows.Record(ctx, int64(o.Rows), set)
			span.SetAttributes(semconv.DBResponseReturnedRows(o.Rows))
		}
		if o.Err != nil {
			description := telemetry.ErrorType(o.Err)
			if r.RowKeys {
				description = strings.ToValidUTF8(o.Err.Error(), "?")
			}
			span.SetStatus(codes.Error, description)
			span.SetAttributes(append(append(failed, server(placeOf(o.Err))...), attribute.Int("hbase.failed_rows", o.Failed))...)
		}
		span.End()
	}
}

func placeOf(err error) string {
	if e, ok := errors.AsType[*hbase.OpError](err); ok {
		return e.Server
	}
	return ""
}

func (r *reporter) retry(ctx context.Context, retry telemetry.Retry) {
	attrs := append(server(retry.Server), failure(retry.Err)...)
	r.retries.Add(ctx, 1, metric.WithAttributes(r.with(attrs...)...))
	trace.SpanFromContext(ctx).AddEvent("retry", trace.WithAttributes(append(attrs, attribute.Int("hbase.attempt", retry.Attempt))...))
}

func (r *reporter) trace(ctx context.Context) map[string]string {
	if !trace.SpanContextFromContext(ctx).IsValid() {
		return nil
	}
	headers := propagation.MapCarrier{}
	r.Propagator.Inject(ctx, headers)
	return headers
}
