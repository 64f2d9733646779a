package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
)

func addRangeFlags(cmd *cobra.Command, scan *hbase.Scan) {
	cmd.Flags().Var(bytesFlag{&scan.Prefix}, "prefix", "only keys that begin with `P`")
	cmd.Flags().Var(bytesFlag{&scan.Start}, "start", "begin at `KEY`")
	cmd.Flags().Var(bytesFlag{&scan.Stop}, "stop", "stop before `KEY`")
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
	addRangeFlags(cmd, &scan)
	cmd.Flags().BoolVar(&scan.Reverse, "reverse", false, "go from high keys to low; --start is then the higher key")
	cmd.Flags().IntVar(&scan.Limit, "limit", 0, "print at most `N` rows")
	view.addFlags(cmd)
	return cmd
}

func (a *app) countCommand() *cobra.Command {
	scan := hbase.Scan{KeysOnly: true}
	cmd := &cobra.Command{
		Use:   "count TABLE",
		Short: "Print the number of rows",
		Args:  takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.streaming(cmd, func(ctx context.Context, client *remora.Client) error {
				rows := 0
				for _, err := range client.Table(args[0]).Scan(ctx, scan) {
					if err != nil {
						return err
					}
					rows++
				}
				_, err := fmt.Fprintln(a.stdout, rows)
				return outputError(err)
			})
		},
	}
	addRangeFlags(cmd, &scan)
	return cmd
}
