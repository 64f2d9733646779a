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
	var form layout
	put := hbase.NewPut("")
	cmd := &cobra.Command{
		Use:     "put TABLE ROW FAMILY:QUALIFIER=VALUE...",
		Short:   "Write values to a row",
		Example: `  remora put users u#1 d:name=Ada d:age=36 --type age=int`,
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
			if put.Key, err = form.encodeKey(words[0]); err != nil {
				return err
			}
			for i := 1; i < len(words); i += 2 {
				value, err := form.encode(words[i], words[i+1])
				if err != nil {
					return err
				}
				put.Set(words[i], value)
			}
			if name := form.types.Unused(); name != "" {
				return fmt.Errorf("--type names %q, and no such column is given", name)
			}
			return a.apply(cmd, &form, args[0], put)
		},
	}
	cmd.Flags().Var(timeFlag{&put.Timestamp}, "at", "stamp the cells with `TIME`, in place of the server's clock")
	cmd.Flags().Var(ttlFlag{&put.TTL}, "ttl", "let the cells expire after this long, such as 90m or 30d")
	form.addFlags(cmd)
	return cmd
}

func (a *app) incrCommand() *cobra.Command {
	var form layout
	cmd := &cobra.Command{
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
			key, err := form.encodeKey(words[0])
			if a.families = words[1:2]; err != nil {
				return err
			}
			return a.once(cmd, func(ctx context.Context, client *remora.Client) error {
				total, err := form.table(client, args[0]).Increment(ctx, key, words[1], amount)
				if err != nil {
					return err
				}
				return a.printNumber(total)
			})
		},
	}
	form.addFlags(cmd)
	return cmd
}

func (a *app) apply(cmd *cobra.Command, form *layout, table string, m *hbase.Mutation) error {
	for _, e := range m.Edits {
		a.families = append(a.families, e.Column)
	}
	return a.once(cmd, func(ctx context.Context, client *remora.Client) error {
		return form.table(client, table).Apply(ctx, m)
	})
}

func (a *app) getCommand() *cobra.Command {
	var (
		view rowView
		s    selection
		form layout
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
			get := hbase.Get{Columns: words[1:], Versions: view.versions, Filter: s.filter}
			if get.Key, err = form.encodeKey(words[0]); err != nil {
				return err
			}
			a.families = get.Columns
			if get.TimeRange, err = s.timeRange(); err != nil {
				return err
			}
			return a.once(cmd, func(ctx context.Context, client *remora.Client) error {
				row, err := form.table(client, args[0]).Read(ctx, get)
				if errors.Is(err, hbase.ErrRowNotFound) {
					return fmt.Errorf("get %s %s: %w", args[0], args[1], err)
				} else if err != nil {
					return err
				}
				if err := form.decode(&row); err != nil {
					return err
				}
				a.warnOfUnusedType(&form)
				return a.printRow(row, view)
			})
		},
	}
	view.addFlags(cmd)
	s.addFlags(cmd)
	form.addFlags(cmd)
	return cmd
}
