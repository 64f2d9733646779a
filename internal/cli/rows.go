package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
)

func (a *app) putCommand() *cobra.Command {
	put := hbase.NewPut("")
	cmd := &cobra.Command{
		Use:     "put TABLE ROW FAMILY:QUALIFIER=VALUE...",
		Short:   "Write values to a row",
		Example: `  remora put users u#1 d:name=Ada 'd:age=\x00\x00\x00\x24'`,
		Args:    takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			// Cut before unescaping, so that a qualifier can hold \x3D.
			words := []string{args[1]}
			for _, arg := range args[2:] {
				column, value, ok := strings.Cut(arg, "=")
				if !ok {
					return fmt.Errorf("argument '%.100s' is not family:qualifier=value", arg)
				}
				words = append(words, column, value)
			}
			words, err := parseAll(words)
			if err != nil {
				return err
			}
			put.Key = words[0]
			for i := 1; i < len(words); i += 2 {
				put.Set(words[i], []byte(words[i+1]))
			}
			return a.apply(cmd, args[0], put)
		},
	}
	cmd.Flags().Var(timeFlag{&put.Timestamp}, "at", "stamp the cells with `TIME`, in place of the server's clock")
	cmd.Flags().DurationVar(&put.TTL, "ttl", 0, "let the cells expire after this long")
	return cmd
}

func (a *app) incrCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "incr TABLE ROW FAMILY:QUALIFIER [N]",
		Short:   "Add N, or 1, to a counter and print its new value",
		Example: "  remora incr users u#1 d:visits -5",
		Args:    takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			words, err := parseAll(append(args[1:], "1"))
			if err != nil {
				return err
			}
			amount, err := strconv.ParseInt(words[2], 10, 64)
			if err != nil {
				return fmt.Errorf("the amount %.40q is not a whole number of 64 bits", words[2])
			}
			return a.once(cmd, func(ctx context.Context, client *remora.Client) error {
				total, err := client.Table(args[0]).Increment(ctx, words[0], words[1], amount)
				if err != nil {
					return err
				}
				_, err = fmt.Fprintln(a.stdout, total)
				return outputError(err)
			})
		},
	}
}

func (a *app) deleteCommand() *cobra.Command {
	var upTo, version hbase.Timestamp
	cmd := &cobra.Command{
		Use:     "delete TABLE ROW [COLUMN...]",
		Short:   "Delete a row, or some of its families and columns",
		Example: "  remora delete users u#1 d:age",
		Args:    takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			words, err := parseAll(args[1:])
			if err != nil {
				return err
			}
			remove := hbase.NewDelete(words[0], words[1:]...)
			if remove.Timestamp = upTo; version.Set && len(remove.Edits) == 0 {
				return errors.New("--version needs a family or a column")
			}
			for i := range remove.Edits {
				remove.Edits[i].Timestamp, remove.Edits[i].OneVersion = version, version.Set
			}
			return a.apply(cmd, args[0], remove)
		},
	}
	cmd.Flags().Var(timeFlag{&upTo}, "up-to", "only the versions stamped at or before `TIME`")
	cmd.Flags().Var(timeFlag{&version}, "version", "only the version stamped `TIME`")
	cmd.MarkFlagsMutuallyExclusive("up-to", "version")
	return cmd
}

func (a *app) apply(cmd *cobra.Command, table string, m *hbase.Mutation) error {
	return a.once(cmd, func(ctx context.Context, client *remora.Client) error {
		return client.Table(table).Apply(ctx, m)
	})
}

func (a *app) getCommand() *cobra.Command {
	var (
		view rowView
		s    selection
	)
	cmd := &cobra.Command{
		Use:     "get TABLE ROW [COLUMN...]",
		Short:   "Print a row, or some of its families and columns",
		Example: "  remora get users u#1 d:name --format json",
		Args:    takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			words, err := parseAll(args[1:])
			if err != nil {
				return err
			}
			get := hbase.Get{Key: words[0], Columns: words[1:], Versions: view.versions, Filter: s.filter}
			if get.TimeRange, err = s.timeRange(); err != nil {
				return err
			}
			return a.once(cmd, func(ctx context.Context, client *remora.Client) error {
				row, err := client.Table(args[0]).Read(ctx, get)
				if errors.Is(err, hbase.ErrRowNotFound) {
					return fmt.Errorf("get %s %s: %w", args[0], args[1], err)
				} else if err != nil {
					return err
				}
				return a.printRow(row, view)
			})
		},
	}
	view.addFlags(cmd)
	s.addFlags(cmd)
	return cmd
}
