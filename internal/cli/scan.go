package cli

import (
	"context"
	"fmt"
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
func addScanFlags(cmd *cobra.Command, scan *hbase.Scan) (finish func(*cobra.Command, []string) error) {
	var (
		s       selection
		columns []string
	)
	s.addFlags(cmd)
	cmd.Flags().Var(bytesFlag{&scan.Prefix}, "prefix", "only keys that begin with `P`")
	cmd.Flags().Var(bytesFlag{&scan.Start}, "start", "begin at `KEY`")
	cmd.Flags().Var(bytesFlag{&scan.Stop}, "stop", "stop before `KEY`")
	cmd.Flags().StringArrayVar(&columns, "columns", nil, `only these families and columns, as `+"`C,...`"+`; a comma in a name is \x2C`)
	cmd.Flags().IntVar(&scan.Parallel, "parallel", 0, "read `N` regions at once, in no order")
	return func(*cobra.Command, []string) (err error) {
		if len(columns) > 0 {
			if scan.Columns, err = parseAll(strings.Split(strings.Join(columns, ","), ",")); err != nil {
				return err
			}
		}
		for i, column := range scan.Columns {
			scan.Columns[i] = strings.TrimLeft(column, " ")
		}
		scan.Filter = s.filter
		scan.TimeRange, err = s.timeRange()
		return err
	}
}

func (a *app) scanCommand() *cobra.Command {
	var (
		scan hbase.Scan
		view rowView
	)
	cmd := &cobra.Command{
		Use:     "scan TABLE",
		Short:   "Print a range of rows",
		Example: "  remora scan users --prefix u# --limit 10",
		Args:    takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("limit") && scan.Limit < 1 {
				return fmt.Errorf("--limit %d is not above zero", scan.Limit)
			}
			scan.Versions = view.versions
			return a.streaming(cmd, func(ctx context.Context, client *remora.Client) error {
				return a.printRows(client.Table(args[0]).Scan(ctx, scan), view)
			})
		},
	}
	cmd.PreRunE = addScanFlags(cmd, &scan)
	cmd.Flags().BoolVar(&scan.Reverse, "reverse", false, "go from high keys to low; --start is then the higher key")
	cmd.Flags().IntVar(&scan.Limit, "limit", 0, "print at most `N` rows")
	view.addFlags(cmd)
	return cmd
}

func (a *app) countCommand() *cobra.Command {
	var scan hbase.Scan
	cmd := &cobra.Command{
		Use:   "count TABLE",
		Short: "Print the number of rows",
		Args:  takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.streaming(cmd, func(ctx context.Context, client *remora.Client) error {
				rows, err := client.Table(args[0]).Count(ctx, scan)
				if err != nil {
					return err
				}
				_, err = fmt.Fprintln(a.stdout, rows)
				return outputError(err)
			})
		},
	}
	cmd.PreRunE = addScanFlags(cmd, &scan)
	return cmd
}
