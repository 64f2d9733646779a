package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bytetext"
	"github.com/remora-hbase/remora/internal/journal"
	"github.com/remora-hbase/remora/internal/record"
	"github.com/remora-hbase/remora/writer"
)

func (a *app) journalCommand() *cobra.Command {
	inspecting := func(use, short string, show func(journal.Status) error) *cobra.Command {
		return &cobra.Command{Use: use + " DIR", Short: short, Args: takes, RunE: func(_ *cobra.Command, args []string) error {
			a.started = true
			status, err := journal.Inspect(args[0])
			if err != nil {
				return err
			}
			err = show(status)
			for _, d := range status.Damage {
				err = errors.Join(err, fmt.Errorf("%d bytes of %s cannot be read", d.Bytes, d.File))
			}
			return err
		}}
	}
	return parent("journal", "Inspect or replay a writer's journal",
		inspecting("status", "Say what a journal holds", func(s journal.Status) error {
			return a.printItem(textField("table", s.Table), textField("cluster", s.Cluster), numberField("version", s.Version),
				numberField("pending", s.Pending), numberField("pending_bytes", s.Bytes), numberField("rejected", len(s.Rejected)))
		}),
		inspecting("rejected", "List the writes that were set aside, and why", func(s journal.Status) error {
			return printItems(a, s.Rejected, describeRejection)
		}),
		a.replayCommand())
}

func describeRejection(r journal.Rejection) []field {
	var m hbase.Mutation
	_, _ = record.Decode(r.Payload, &m) // what can be read is shown
	cells := map[string]string{}
	for _, e := range m.Edits {
		cells[bytetext.Escape(e.Column)] = bytetext.Escape(string(e.Value))
	}
	encoded, _ := json.Marshal(cells) // strings always encode
	return []field{textField("kind", m.Kind.String()), textField("key", m.Key), {"cells", string(encoded), true}, textField("cause", r.Cause)}
}

func (a *app) replayCommand() *cobra.Command {
	var cfg writer.Config
	cmd := &cobra.Command{
		Use:   "replay DIR",
		Short: "Send the writes that a journal still holds",
		Args:  takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.streaming(cmd, func(ctx context.Context, client *remora.Client) error {
				id, err := journal.ReadIdentity(args[0])
				if err != nil {
					return err
				}
				cfg.Journal = args[0]
				w, err := writer.Open(ctx, client, id.Table, cfg)
				if err != nil {
					return err
				}
				err = w.Close(ctx)
				s := w.Stats()
				return errors.Join(err, a.printItem(numberField("written", s.Written), numberField("failed", s.Failed), numberField("pending", s.Pending)))
			})
		},
	}
	cmd.Flags().BoolVar(&cfg.RetryRejected, "rejected", false, "also try again the writes that were set aside")
	addSkewFlag(cmd, &cfg)
	return cmd
}

func addSkewFlag(cmd *cobra.Command, cfg *writer.Config) {
	cmd.Flags().DurationVar(&cfg.MaxSkew, "max-skew", 0, "how far this machine's clock can be from the servers' (default 5s)")
}
