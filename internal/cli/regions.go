package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/wire"
)

func (a *app) statusCommand() *cobra.Command {
	type server struct {
		role string
		hbase.ServerStatus
	}
	return a.adminCommand("status", "List the cluster's servers", func(ctx context.Context, admin *admin.Admin, _ []string) error {
		status, err := admin.Status(ctx)
		if err != nil {
			return err
		}
		var servers []server
		add := func(role string, addrs ...string) {
			for _, addr := range addrs {
				servers = append(servers, server{role, hbase.ServerStatus{Addr: addr}})
			}
		}
		add("master", status.Master)
		add("backup master", status.BackupMasters...)
		for _, s := range status.Servers {
			servers = append(servers, server{"region server", s})
		}
		add("dead", status.DeadServers...)
		return printItems(a, servers, func(s server) []field {
			fields := []field{
				textField("server", s.Addr), textField("role", s.role), textField("version", ""), numberField("regions", s.Regions),
				numberField("requests_per_s", s.RequestsPerSecond), numberField("heap_mb", s.UsedHeapMB),
			}
			if s.role == "master" {
				fields[2] = textField("version", status.Version)
			}
			return fields
		})
	})
}

// regionCommand makes a command that acts on the region which holds a key.
func (a *app) regionCommand(use, short string, act func(context.Context, *admin.Admin, hbase.Region, []string) error) *cobra.Command {
	return a.adminCommand(use, short, func(ctx context.Context, admin *admin.Admin, args []string) error {
		region, err := admin.RegionOf(ctx, args[0], args[1])
		if err != nil {
			return err
		}
		return act(ctx, admin, region, args)
	})
}

func (a *app) moveCommand() *cobra.Command {
	return a.regionCommand("move TABLE KEY [SERVER]", "Move the region that holds a key to a host:port, or to any other",
		func(ctx context.Context, admin *admin.Admin, region hbase.Region, args []string) error {
			return admin.MoveRegion(ctx, region, append(args, "")[2])
		})
}

func (a *app) splitCommand() *cobra.Command {
	return a.regionCommand("split TABLE KEY", "Start a new region at a key",
		func(ctx context.Context, admin *admin.Admin, region hbase.Region, args []string) error {
			if args[1] == "" {
				return wire.Invalid("KEY is empty")
			}
			return admin.SplitRegion(ctx, region, args[1])
		})
}

func (a *app) mergeCommand() *cobra.Command {
	return a.regionCommand("merge TABLE KEY", "Merge the region that holds a key with the next",
		func(ctx context.Context, admin *admin.Admin, region hbase.Region, args []string) error {
			if region.End == "" {
				return fmt.Errorf("region %s is the table's last", region.EncodedName)
			}
			next, err := admin.RegionOf(ctx, args[0], region.End)
			if err != nil {
				return err
			}
			return admin.MergeRegions(ctx, region, next)
		})
}

func (a *app) flushCommand() *cobra.Command {
	return a.adminCommand("flush TABLE", "Write what a table holds in memory to files", onName((*admin.Admin).Flush))
}

func (a *app) compactCommand() *cobra.Command {
	var major bool
	cmd := a.adminCommand("compact TABLE", "Merge a table's files, and wait until that is done", func(ctx context.Context, admin *admin.Admin, args []string) error {
		if major {
			return admin.MajorCompact(ctx, args[0])
		}
		return admin.Compact(ctx, args[0])
	})
	cmd.Flags().BoolVar(&major, "major", false, "rewrite every file, without deleted and expired cells")
	return cmd
}

func (a *app) warmCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "warm TABLE...",
		Short: "Look up every region of some tables and dial their servers, and time that",
		Args:  takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.once(cmd, func(ctx context.Context, client *remora.Client) error {
				took := map[string]time.Duration{}
				for _, table := range args {
					start := time.Now()
					if err := client.Warm(ctx, table); err != nil {
						return err
					}
					took[table] += time.Since(start)
				}
				return printItems(a, args, func(table string) []field {
					return []field{textField("table", table), numberField("ms", took[table].Milliseconds())}
				})
			})
		},
	}
}
