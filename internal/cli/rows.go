package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
)

func (a *app) putCommand() *cobra.Command {
	return &cobra.Command{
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
			put := hbase.NewPut(words[0])
			for i := 1; i < len(words); i += 2 {
				put.Set(words[i], []byte(words[i+1]))
			}
			return a.apply(cmd, args[0], put)
		},
	}
}

func (a *app) deleteCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "delete TABLE ROW [COLUMN...]",
		Short:   "Delete a row, or some of its families and columns",
		Example: "  remora delete users u#1 d:age",
		Args:    takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			words, err := parseAll(args[1:])
			if err != nil {
				return err
			}
			return a.apply(cmd, args[0], hbase.NewDelete(words[0], words[1:]...))
		},
	}
}

func (a *app) apply(cmd *cobra.Command, table string, m *hbase.Mutation) error {
	return a.once(cmd, func(ctx context.Context, client *remora.Client) error {
		return client.Table(table).Apply(ctx, m)
	})
}

func (a *app) getCommand() *cobra.Command {
	var view rowView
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
			return a.once(cmd, func(ctx context.Context, client *remora.Client) error {
				row, err := client.Table(args[0]).Read(ctx, hbase.Get{Key: words[0], Columns: words[1:], Versions: view.versions})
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
	return cmd
}
