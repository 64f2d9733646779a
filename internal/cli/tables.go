package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
)

func (a *app) createCommand() *cobra.Command {
	var (
		splits   []string
		versions int
	)
	cmd := &cobra.Command{
		Use:     "create TABLE FAMILY...",
		Short:   "Create a table",
		Example: "  remora create users d --split g --split p",
		Args:    takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			families, err := parseAll(args[1:])
			if err != nil {
				return err
			}
			if splits, err = parseAll(splits); err != nil {
				return err
			}
			schema := hbase.TableSchema{Name: args[0]}
			for _, name := range families {
				schema.Families = append(schema.Families, hbase.Family{Name: name, MaxVersions: versions})
			}
			return a.once(cmd, func(ctx context.Context, client *remora.Client) error {
				return admin.New(client).CreateTable(ctx, schema, splits...)
			})
		},
	}
	cmd.Flags().StringArrayVar(&splits, "split", nil, "start a region at this `KEY`; can be repeated")
	cmd.Flags().IntVar(&versions, "versions", 1, "keep `N` versions of each column")
	return cmd
}

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "ls",
		Short: "List the tables",
		Args:  takes,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.once(cmd, func(ctx context.Context, client *remora.Client) error {
				names, err := admin.New(client).ListTables(ctx)
				if err != nil {
					return err
				}
				return a.printNames("table", names)
			})
		},
	}
}

func (a *app) dropCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:     "drop TABLE",
		Short:   "Delete a table and all its data",
		Example: "  remora drop users --yes",
		Args:    takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !yes {
				return fmt.Errorf("this deletes table %s and all its data; add --yes to go ahead", args[0])
			}
			return a.once(cmd, func(ctx context.Context, client *remora.Client) error {
				return admin.New(client).DropTable(ctx, args[0])
			})
		},
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "confirm that the data is to be deleted")
	return cmd
}
