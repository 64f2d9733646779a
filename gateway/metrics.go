package gateway

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/remora-hbase/remora/telemetry"
)

type metrics struct {
	registry         *prometheus.Registry
	durations        map[string]prometheus.Observer
	errors, refusals *prometheus.CounterVec
}

func newMetrics(g *Server) *metrics {
	m := &metrics{registry: prometheus.NewRegistry(), durations: map[string]prometheus.Observer{}}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(prometheus.WrapRegistererWithPrefix("remora_gateway_", m.registry))
	durations := add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "call_seconds", Help: "The time from a whole request to its answer.", Buckets: prometheus.ExponentialBuckets(0.00025, 4, 10),
	}, []string{"method"})
	for name := range g.methods {
		m.durations[name] = durations.WithLabelValues(name)
	}
	m.errors = add.NewCounterVec(prometheus.CounterOpts{Name: "call_errors_total", Help: "Calls that failed."}, []string{"method", "type"})
	m.refusals = add.NewCounterVec(prometheus.CounterOpts{Name: "refusals_total", Help: "Clients that were closed, or not admitted."}, []string{"reason"})
	gauge := func(name, help string, value func() int) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}
	gauge("connections", "Connected clients.", func() int {
		g.mu.Lock()
		defer g.mu.Unlock()
		return len(g.sessions)
	})
	gauge("scanners", "Open scanners.", g.scanners.count)
	gauge("buffered_bytes", "The memory of calls and scanners that counts towards its limit.", g.buffered.Used)
	add.NewCounterFunc(prometheus.CounterOpts{Name: "retries_total", Help: "Attempts on the cluster that were made again."},
		func() float64 { return float64(g.client.State().Retries) })
	return m
}

func (m *metrics) observe(method string, took time.Duration, err error) {
	if m.durations[method].Observe(took.Seconds()); err != nil {
		m.errors.WithLabelValues(method, telemetry.ErrorType(err)).Inc()
	}
}

// Handler serves /metrics for Prometheus; /healthz, which is always 200; and /readyz, which
// is 503 during Shutdown, or if the cluster does not answer within two seconds.
func (g *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(g.metrics.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
		defer cancel()
		if g.draining.Load() {
			http.Error(w, "draining", http.StatusServiceUnavailable)
		} else if _, err := g.client.Transport().ClusterID(ctx); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		} else {
			fmt.Fprintln(w, "ok")
		}
	})
	return mux
}
