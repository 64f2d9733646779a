package cli

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
)

// A selection is the flags that say which cells a read wants.
type selection struct {
	filter       filter.Filter
	since, until hbase.Timestamp
}

func (s *selection) addFlags(cmd *cobra.Command) {
	cmd.Flags().Var(filterFlag{&s.filter}, "filter", "an `EXPR` of HBase's filter language, such as \"PrefixFilter('u#')\"")
	cmd.Flags().Var(timeFlag{&s.since}, "since", "only cells stamped at or after `TIME`")
	cmd.Flags().Var(timeFlag{&s.until}, "until", "only cells stamped before `TIME`")
}

func (s *selection) timeRange() (hbase.TimeRange, error) {
	if s.until.Set && s.until.Millis <= s.since.Millis {
		return hbase.TimeRange{}, fmt.Errorf("--until %d is not after --since %d", s.until.Millis, s.since.Millis)
	}
	return hbase.TimeRange{From: s.since.Millis, To: s.until.Millis}, nil
}

// addScanFlags returns the function that finishes the scan, once flags are parsed.
func (a *app) addScanFlags(cmd *cobra.Command, scan *hbase.Scan, form *layout) (finish func(*cobra.Command, []string) error) {
	var (
		s       selection
		columns []string
		after   string
	)
	s.addFlags(cmd)
	form.addFlags(cmd)
	cmd.Flags().Var(bytesFlag{&scan.Prefix}, "prefix", "only keys that begin with `P`")
	cmd.Flags().Var(bytesFlag{&scan.Start}, "start", "begin at `KEY`")
	cmd.Flags().Var(bytesFlag{&after}, "after", "begin after `KEY`, such as the last of the page before")
	cmd.Flags().Var(bytesFlag{&scan.Stop}, "stop", "stop before `KEY`")
	cmd.Flags().StringArrayVar(&columns, "columns", nil, `only these families and columns, as `+"`C,...`"+`; a comma in a name is \x2C`)
	cmd.Flags().IntVar(&scan.Parallel, "parallel", 0, "read `N` regions at once, in no order")
	cmd.MarkFlagsMutuallyExclusive("start", "after")
	return func(*cobra.Command, []string) (err error) {
		if len(columns) > 0 {
			if scan.Columns, err = parseAll(strings.Split(strings.Join(columns, ","), ",")); err != nil {
				return err
			}
		}
		for i, column := range scan.Columns {
			scan.Columns[i] = strings.TrimLeft(column, " ")
		}
		if after != "" {
			scan.Start, scan.ExcludeStart = after, true
		}
		if err := form.encodeBounds(&scan.Prefix, &scan.Start, &scan.Stop); err != nil {
			return err
		}
		scan.Filter, a.families = s.filter, scan.Columns
		scan.TimeRange, err = s.timeRange()
		return err
	}
}

func (a *app) scanCommand() *cobra.Command {
	var (
		scan hbase.Scan
		view rowView
		form layout
	)
	cmd := &cobra.Command{
		Use:     "scan TABLE",
		Short:   "Print a range of rows",
		Example: "  remora scan users --prefix u# --limit 10 --type age=int",
		Args:    takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("limit") && scan.Limit < 1 {
				return fmt.Errorf("--limit %d is not above zero", scan.Limit)
			}
			scan.Versions = view.versions
			return a.streaming(cmd, func(ctx context.Context, client *remora.Client) error {
				return a.printScan(ctx, form.table(client, args[0]), scan, &form, view, whole)
			})
		},
	}
	cmd.PreRunE = a.addScanFlags(cmd, &scan, &form)
	cmd.Flags().BoolVar(&scan.Reverse, "reverse", false, "go from high keys to low; --start is then the higher key")
	cmd.Flags().IntVar(&scan.Limit, "limit", 0, "print at most `N` rows")
	view.addFlags(cmd)
	return cmd
}

// A cutter yields a row as one or several, and reports whether to go on.
type cutter func(row hbase.Row, yield func(hbase.Row, error) bool) bool

func whole(row hbase.Row, yield func(hbase.Row, error) bool) bool { return yield(row, nil) }

func (a *app) printScan(ctx context.Context, table *remora.Table, scan hbase.Scan, form *layout, view rowView, cut cutter) error {
	bar := a.startOutputProgress()
	defer bar.stop()
	err := a.printRows(ctx, func(ctx context.Context) iter.Seq2[hbase.Row, error] {
		return func(yield func(hbase.Row, error) bool) {
			for row, err := range table.Scan(ctx, scan) {
				if err == nil {
					err = form.decode(&row)
				}
				if err != nil {
					yield(row, err)
					return
				}
				if bar.rows.Add(1); !cut(row, yield) {
					return
				}
			}
		}
	}, view)
	if bar.stop(); err == nil && bar.rows.Load() > 0 {
		a.warnOfUnusedType(form)
	}
	return err
}

func (a *app) countCommand() *cobra.Command {
	var (
		scan hbase.Scan
		form layout
	)
	cmd := &cobra.Command{
		Use:   "count TABLE",
		Short: "Print the number of rows",
		Args:  takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.streaming(cmd, func(ctx context.Context, client *remora.Client) error {
				rows, err := a.count(ctx, form.table(client, args[0]), scan)
				if err != nil {
					return err
				}
				return a.printNumber(rows)
			})
		},
	}
	cmd.PreRunE = a.addScanFlags(cmd, &scan, &form)
	return cmd
}

func (a *app) count(ctx context.Context, table *remora.Table, scan hbase.Scan) (int64, error) {
	bar := a.startProgress(0)
	defer bar.stop()
	scan.Progress = bar.scanned
	return table.Count(ctx, scan)
}
