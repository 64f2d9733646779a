package otelremora_test

import (
	"context"
	"testing"

	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/otelremora"
	"github.com/remora-hbase/remora/remoratest"
	"github.com/remora-hbase/remora/telemetry"
)

// Each figure includes the embedded server's work.
func BenchmarkGet(b *testing.B) {
	cluster := remoratest.Start(b, remoratest.Config{})
	err := cluster.CreateTable("users", "d").Put(b.Context(), "r", hbase.Values{"d:q": nil})
	sampled, hooksErr := otelremora.Hooks(otelremora.Config{
		TracerProvider: sdktrace.NewTracerProvider(), MeterProvider: sdkmetric.NewMeterProvider(sdkmetric.WithReader(sdkmetric.NewManualReader())),
	})
	if err != nil || hooksErr != nil {
		b.Fatal(err, hooksErr)
	}
	for name, hooks := range map[string]telemetry.Hooks{"none": {}, "every span and metric": sampled} {
		b.Run(name, func(b *testing.B) {
			cfg := cluster.ClientConfig()
			cfg.Hooks = hooks
			client, err := remora.ConnectConfig(b.Context(), cfg)
			if err != nil {
				b.Fatal(err)
			}
			defer client.Close()
			b.ReportAllocs()
			for table := client.Table("users"); b.Loop(); {
				if _, err := table.Get(context.Background(), "r"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
