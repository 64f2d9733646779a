//go:build realhbase

package integration

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/remora-hbase/remora/hbase"
)

// Each turn takes a new client that knows only where meta is. The figures are medians.
func BenchmarkWarm1000Regions(b *testing.B) {
	name := tableName()
	must(b, newAdmin(b).CreateTable(b.Context(), hbase.TableSchema{Name: name, Families: []hbase.Family{{Name: "d"}}}, numbered(1, 1000, 1)...))
	var ours, theirs []float64
	for b.Loop() {
		client := connect(b)
		start := time.Now()
		must(b, client.Warm(b.Context(), name))
		ours = append(ours, time.Since(start).Seconds()*1e3)
		client.Close()

		nanos, err := strconv.ParseFloat(java(b, "locate", name)[0], 64)
		must(b, err)
		theirs = append(theirs, nanos/1e6)
	}
	for unit, times := range map[string][]float64{"remora-ms": ours, "java-ms": theirs} {
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2], unit)
	}
}
