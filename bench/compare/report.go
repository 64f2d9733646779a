//go:build linux

package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
)

// report prints each contender's medians, and Remora's ratios to the best figure
// that any peer reached in each column.
func report(w io.Writer, title string, contenders []contender, runs [][]measurement) {
	fmt.Fprintf(w, "\n%s\n", title)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "client\tops/s\trange\tp50 ms\tp99 ms\tclient µs/op\tserver µs/op\tMB\t")
	var rates, cpus, p99s []float64
	ours := map[int][]float64{}
	for i, c := range contenders {
		column := func(get func(measurement) float64) []float64 {
			var values []float64
			for _, m := range runs[i] {
				values = append(values, get(m))
			}
			slices.Sort(values)
			return values
		}
		rate := column(func(m measurement) float64 { return m.OpsPerSecond })
		p99 := median(column(func(m measurement) float64 { return m.P99 }))
		cpu := median(column(func(m measurement) float64 { return m.CPUPerOp }))
		fmt.Fprintf(table, "%s\t%.0f\t%.0f-%.0f\t%.2f\t%.2f\t%.2f\t%.1f\t%.0f\t\n",
			c.name, median(rate), rate[0], rate[len(rate)-1],
			median(column(func(m measurement) float64 { return m.P50 })), p99, cpu,
			median(column(func(m measurement) float64 { return m.serverCPUPerOp })),
			median(column(func(m measurement) float64 { return m.RSS })))
		if c.isPeer() {
			rates, cpus, p99s = append(rates, median(rate)), append(cpus, cpu), append(p99s, p99)
		} else {
			ours[i] = []float64{median(rate), cpu, p99}
		}
	}
	table.Flush()
	for i, c := range contenders {
		if m := ours[i]; m != nil && rates != nil {
			fmt.Fprintf(w, "%s against the best peer in each column: rate %.2f, client CPU %.2f, p99 %.2f\n",
				c.name, m[0]/slices.Max(rates), m[1]/slices.Min(cpus), m[2]/slices.Min(p99s))
		}
	}
}

func median(sorted []float64) float64 { return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2 }
