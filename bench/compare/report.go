//go:build linux

package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
)

// report prints each contender's medians, and returns Remora's ratios to the best
// figure that any peer reached in each column.
func report(w io.Writer, title string, contenders []*contender, runs [][]measurement) (bars []bar) {
	fmt.Fprintf(w, "\n%s\n", title)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "client\tops/s\trange\tp50 ms\tp99 ms\tclient µs/op\tserver µs/op\tMB\t")
	var rates, cpus []float64
	p99s := []float64{math.Inf(1)}
	ours := map[int][]float64{}
	for i, c := range contenders {
		if len(runs[i]) == 0 {
			fmt.Fprintf(table, "%s\tfailed\t\t\t\t\t\t\t\n", c.name)
			continue
		}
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
			rates, cpus = append(rates, median(rate)), append(cpus, cpu)
			if p99 > 0 { // or no whole call ended in time
				p99s = append(p99s, p99)
			}
		} else {
			ours[i] = []float64{median(rate), cpu, p99}
		}
	}
	table.Flush()
	for i, c := range contenders {
		if m := ours[i]; m != nil && rates != nil {
			bars = append(bars, bar{title + strings.Replace(c.name[len("remora"):], "-", " ", 1), m[0] / slices.Max(rates), m[1] / slices.Min(cpus), m[2] / slices.Min(p99s)})
		}
	}
	chart(w, bars)
	return bars
}

// A bar is Remora's rate, client CPU and p99 in one case, as ratios to the best peer's.
type bar struct {
	title          string
	rate, cpu, p99 float64
}

// chart draws each rate, with a mark at the best peer's.
func chart(w io.Writer, bars []bar) {
	const level, longest = 10, 30
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "\nagainst the best peer\tCPU\tp99\trate\t")
	for _, b := range bars {
		n := min(int(math.Round(b.rate*level)), longest)
		drawn := strings.Repeat("█", min(n, level)) + strings.Repeat("·", max(level-n, 0)) + "│" + strings.Repeat("█", max(n-level, 0))
		fmt.Fprintf(table, "%s\t%.2f\t%.2f\t%.2f\t%s\n", b.title, b.cpu, b.p99, b.rate, drawn)
	}
}

func median(sorted []float64) float64 { return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2 }
