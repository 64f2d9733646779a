package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/internal/bench"
	"github.com/remora-hbase/remora/writer"
)

func (a *app) benchCommand() *cobra.Command {
	var (
		opts                         bench.Options
		keep, reuse, typed, borrowed bool
		buffer                       writer.Config
	)
	cmd := &cobra.Command{
		Use:   "bench WORKLOAD",
		Short: "Measure the cluster through Remora",
		Long: `Measure the cluster through Remora.

This creates the table ` + bench.Table + `, fills it, puts it under load, checks every
result, and drops it. The workloads are:

` + bench.Help,
		Example: "  remora bench get --callers 64 --duration 10s",
		Args:    takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Workload = args[0]
			if err := opts.Check(); err != nil {
				return err
			}
			return a.streaming(cmd, func(ctx context.Context, client *remora.Client) (err error) {
				if !reuse {
					if err := bench.Create(ctx, client, opts.Shape); err != nil {
						return err
					}
					if !keep {
						defer func() {
							err = errors.Join(err, admin.New(client).DropTable(context.WithoutCancel(ctx), bench.Table))
						}()
					}
					fmt.Fprintf(a.stderr, "loading %d rows into %s\n", opts.Rows, bench.Table)
					if err := bench.Fill(ctx, bench.NewRemora(client, opts.Shape), opts.Shape); err != nil {
						return err
					}
				}
				plain := bench.NewRemora(client, opts.Shape)
				plain.Parallel, plain.Borrowed = opts.Parallel, borrowed
				var subject bench.Client = plain
				if typed {
					if subject, err = plain.Typed(); err != nil {
						return err
					}
				}
				if buffer.MemoryOnly || buffer.Journal != "" {
					w, openErr := writer.Open(ctx, client, bench.Table, buffer)
					if openErr != nil {
						return openErr
					}
					defer func() { err = errors.Join(err, w.Close(ctx)) }()
					subject = plain.Buffered(w)
				}
				result, err := bench.Run(ctx, subject, opts, a.stderr)
				if err != nil {
					return err
				}
				return a.printBench(result)
			})
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&opts.Callers, "callers", 1, "run `N` callers at once")
	flags.DurationVar(&opts.Duration, "duration", 5*time.Second, "how long to measure")
	flags.DurationVar(&opts.Warmup, "warmup", time.Second, "how long to run before measuring")
	opts.AddFlags(flags)
	flags.IntVar(&opts.Parallel, "parallel", 0, "have a full scan read `N` regions at once")
	flags.BoolVar(&typed, "typed", false, "read rows into structs")
	flags.BoolVar(&borrowed, "borrowed", false, "scan without copying rows")
	flags.BoolVar(&buffer.MemoryOnly, "buffered", false, "load through a writer that has no journal")
	flags.StringVar(&buffer.Journal, "journal", "", "load through a writer whose journal is in `DIR`")
	flags.BoolVar(&keep, "keep", false, "leave the table in place afterwards")
	flags.BoolVar(&reuse, "reuse", false, "use the table that --keep left, and leave it in place")
	return cmd
}

func (a *app) printBench(r bench.Result) error {
	p := a.newSinglePrinter("workload", "callers", "ops_per_s", "cpu_us_per_op", "p50_ms", "p99_ms", "rss_mb")
	if p.isJSON() {
		encoded, err := json.Marshal(r)
		if err != nil {
			return err
		}
		p.value(encoded)
	} else {
		p.record(strings.Fields(fmt.Sprintf("%s %d %.0f %.2f %.3f %.3f %.0f",
			r.Workload, r.Callers, r.OpsPerSecond, r.CPUPerOp, r.P50, r.P99, r.RSS))...)
	}
	return p.finish(nil)
}
