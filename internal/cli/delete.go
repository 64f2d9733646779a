package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/plural"
)

func (a *app) deleteCommand() *cobra.Command {
	var (
		upTo, version hbase.Timestamp
		form          layout
		prefix        string
		dryRun        bool
	)
	cmd := &cobra.Command{
		Use:   "delete TABLE [ROW] [COLUMN...]",
		Short: "Delete a row, some of its columns, or every row with a prefix",
		Long: `Delete a row, or some of its families and columns. With --prefix in place of ROW,
delete every row whose key begins so, and print their number.`,
		Example: "  remora delete users u#1 d:age\n  remora delete users --prefix guest# --dry-run",
		Args:    takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch byPrefix := cmd.Flags().Changed("prefix"); {
			case byPrefix && len(args) > 1:
				return errors.New("give ROW or --prefix, and not both")
			case byPrefix:
				return a.deletePrefix(cmd, &form, args[0], prefix, dryRun)
			case len(args) == 1:
				return errors.New("ROW is missing; for many rows, give --prefix")
			case dryRun:
				return errors.New("--dry-run needs --prefix")
			}
			words, err := parseAll(args[1:])
			if err != nil {
				return err
			}
			key, err := form.encodeKey(words[0])
			if err != nil {
				return err
			}
			remove := hbase.NewDelete(key, words[1:]...)
			if remove.Timestamp = upTo; version.Set && len(remove.Edits) == 0 {
				return errors.New("--version needs a family or a column")
			}
			for i := range remove.Edits {
				remove.Edits[i].Timestamp, remove.Edits[i].OneVersion = version, version.Set
			}
			return a.apply(cmd, &form, args[0], remove)
		},
	}
	cmd.Flags().Var(timeFlag{&upTo}, "up-to", "only the versions stamped at or before `TIME`")
	cmd.Flags().Var(timeFlag{&version}, "version", "only the version stamped `TIME`")
	cmd.Flags().Var(bytesFlag{&prefix}, "prefix", "every row whose key begins with `P`")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only print how many rows --prefix would delete")
	cmd.MarkFlagsMutuallyExclusive("up-to", "version", "prefix")
	form.addFlags(cmd)
	addYesFlag(cmd)
	return cmd
}

func (a *app) deletePrefix(cmd *cobra.Command, form *layout, table, prefix string, dryRun bool) error {
	if prefix == "" {
		return errors.New("--prefix is empty, and would match every row; 'remora truncate' empties a table")
	}
	scan := hbase.Scan{Prefix: prefix}
	if err := form.encodeBounds(&scan.Prefix); err != nil {
		return err
	}
	var rows int64
	count := func() (string, error) {
		err := a.streaming(cmd, func(ctx context.Context, client *remora.Client) (err error) {
			rows, err = a.count(ctx, form.table(client, table), scan)
			return err
		})
		return "That is " + plural.Of(rows, "row") + ".", err
	}
	if dryRun {
		if _, err := count(); err != nil {
			return err
		}
		return a.printNumber(rows)
	}
	if err := a.confirm(cmd, fmt.Sprintf("deletes every row of table %s whose key begins with '%s'", table, cmd.Flag("prefix").Value), count); err != nil {
		return err
	}
	return a.streaming(cmd, func(ctx context.Context, client *remora.Client) error {
		bar := a.startProgress(0)
		scan.Progress = bar.scanned
		rows, err := form.table(client, table).DeleteRows(ctx, scan)
		if bar.stop(); err != nil && rows > 0 {
			return fmt.Errorf("the delete stopped after %s, and can be run again: %w", plural.Of(rows, "row"), err)
		} else if err != nil {
			return err
		}
		return a.printNumber(rows)
	})
}
