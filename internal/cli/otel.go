package cli

import (
	"context"
	"fmt"
	"os"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/exporters/stdout/stdouttrace"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/trace"

	"github.com/remora-hbase/remora/otelremora"
	"github.com/remora-hbase/remora/telemetry"
)

// lastExport bounds the wait for a collector when a client closes.
const lastExport = 2 * time.Second

// exportingHooks returns the hooks for the exporters that OpenTelemetry's variables name or,
// with none, those given. Other exporters are passed over, since a whole host may share
// those variables.
func exportingHooks(otherwise telemetry.Hooks) (telemetry.Hooks, error) {
	var (
		cfg    otelremora.Config
		meters *metric.MeterProvider
	)
	if os.Getenv("OTEL_METRICS_EXPORTER") == "otlp" {
		exporter, err := otlpmetrichttp.New(context.Background())
		if err != nil {
			return otherwise, fmt.Errorf("OTEL_METRICS_EXPORTER: %w", err)
		}
		meters = metric.NewMeterProvider(metric.WithReader(metric.NewPeriodicReader(exporter)))
		cfg.MeterProvider = meters
	}
	if os.Getenv("OTEL_TRACES_EXPORTER") == "console" {
		exporter, err := stdouttrace.New(stdouttrace.WithWriter(os.Stderr))
		if err != nil {
			return otherwise, fmt.Errorf("OTEL_TRACES_EXPORTER: %w", err)
		}
		cfg.TracerProvider = trace.NewTracerProvider(trace.WithSyncer(exporter))
	}
	if cfg.MeterProvider == nil && cfg.TracerProvider == nil {
		return otherwise, nil
	}
	hooks, err := otelremora.Hooks(cfg)
	if open := hooks.Open; meters != nil {
		hooks.Open = func(state func() telemetry.State) func() {
			open(state) // the provider's end undoes it
			return func() {
				ctx, cancel := context.WithTimeout(context.Background(), lastExport)
				defer cancel()
				if err := meters.Shutdown(ctx); err != nil {
					otel.Handle(fmt.Errorf("the last metrics were not exported: %w", err))
				}
			}
		}
	}
	return hooks, err
}
