package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
)

// parent returns a command that only holds others. Without its own action, cobra
// would answer a misspelt one with help and success.
func parent(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use + " COMMAND", Short: short, RunE: func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("COMMAND is missing")
		}
		var names []string
		for _, sub := range cmd.Commands() {
			names = append(names, sub.Name())
		}
		return fmt.Errorf("%s has no command %q; it has %s", use, args[0], strings.Join(names, ", "))
	}}
	cmd.AddCommand(commands...)
	return cmd
}

func (a *app) namespaceCommand() *cobra.Command {
	return parent("namespace", "Create, list and drop namespaces",
		a.adminCommand("create NAME", "Create a namespace", func(ctx context.Context, admin *admin.Admin, args []string) error {
			return admin.CreateNamespace(ctx, hbase.Namespace{Name: args[0]})
		}),
		a.adminCommand("ls", "List the namespaces", a.listing("namespace", namespaceNames)),
		harmless(a.adminCommand("drop NAMESPACE", "Delete a namespace that has no tables", onName((*admin.Admin).DropNamespace))),
	)
}

// harmless lets a command take the --yes that other drops need.
func harmless(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("yes", false, "not needed, since no data can be lost")
	return cmd
}

func (a *app) snapshotCommand() *cobra.Command {
	return parent("snapshot", "Take, list, clone, restore and drop snapshots",
		a.adminCommand("create TABLE NAME", "Take a snapshot of a table", func(ctx context.Context, admin *admin.Admin, args []string) error {
			return admin.CreateSnapshot(ctx, args[1], args[0])
		}),
		a.adminCommand("ls", "List the snapshots", func(ctx context.Context, admin *admin.Admin, _ []string) error {
			snapshots, err := admin.ListSnapshots(ctx)
			if err != nil {
				return err
			}
			return printItems(a, snapshots, func(s hbase.Snapshot) []field {
				return []field{textField("name", s.Name), textField("table", s.Table), textField("created", s.Created.UTC().Format(time.RFC3339))}
			})
		}),
		a.adminCommand("clone SNAPSHOT NEW-TABLE", "Make a new table from a snapshot", func(ctx context.Context, admin *admin.Admin, args []string) error {
			return admin.CloneSnapshot(ctx, args[0], args[1])
		}),
		a.confirmed(a.adminCommand("restore SNAPSHOT", "Put a table back as it was in a snapshot", onName((*admin.Admin).RestoreSnapshot)),
			"undoes every change to the table since snapshot %s", describeSnapshot),
		a.confirmed(a.adminCommand("drop SNAPSHOT", "Delete a snapshot", onName((*admin.Admin).DropSnapshot)), "deletes snapshot %s", describeSnapshot),
	)
}
