package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora/admin"
)

// An action is the body of a command that takes plain arguments and an Admin.
type action func(ctx context.Context, admin *admin.Admin, args []string) error

func (a *app) adminCommand(use, short string, act action) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: takes, RunE: func(cmd *cobra.Command, args []string) error {
		args, err := parseAll(args)
		if err != nil {
			return err
		}
		return a.administer(cmd, func(ctx context.Context, admin *admin.Admin) error { return act(ctx, admin, args) })
	}}
}

// onName makes an action of a method that takes one name.
func onName(method func(*admin.Admin, context.Context, string) error) action {
	return func(ctx context.Context, admin *admin.Admin, args []string) error { return method(admin, ctx, args[0]) }
}

func (a *app) listCommand() *cobra.Command {
	return a.adminCommand("ls", "List the tables", a.listing("table", tableNames))
}

func (a *app) enableCommand() *cobra.Command {
	return a.adminCommand("enable TABLE", "Open a table's regions", onName((*admin.Admin).EnableTable))
}

func (a *app) disableCommand() *cobra.Command {
	return a.adminCommand("disable TABLE", "Close a table's regions", onName((*admin.Admin).DisableTable))
}

func (a *app) truncateCommand() *cobra.Command {
	cmd := a.adminCommand("truncate TABLE", "Delete every row, and keep the table and its splits", onName((*admin.Admin).TruncateTable))
	return a.confirmed(cmd, "deletes every row of table %s", describeContents)
}

func (a *app) dropCommand() *cobra.Command {
	cmd := a.adminCommand("drop TABLE", "Delete a table and all its data", onName((*admin.Admin).DropTable))
	return a.confirmed(cmd, "deletes table %s and all its data", describeContents)
}
