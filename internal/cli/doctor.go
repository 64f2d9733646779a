package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/internal/bytetext"
	"github.com/remora-hbase/remora/internal/doctor"
	"github.com/remora-hbase/remora/internal/plural"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor [TABLE...]",
		Short: "Check each step of a call, and say what to change",
		Long: `Check each step of a call, and say what to change: the configuration, DNS, ZooKeeper,
the znode, the login, hbase:meta, the master, each region server, the clocks and a read.

It checks the regions of the tables that are named, or else of all. It writes nothing.
Each step has 5s, or --timeout. The exit status is 1 if any fails.`,
		Args: takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := a.clusterConfig(cmd); errors.Is(err, remora.ErrNoCluster) {
				return err
			}
			a.started = true
			p := a.newPrinter(namesOf(findingFields(doctor.Finding{}))...)
			var failed int64
			doctor.Examine(cmd.Context(), doctor.Patient{
				Config:  func() (remora.Config, error) { return a.config(cmd) },
				Connect: dial, Tables: args, Patience: cmp.Or(a.timeout, 5*time.Second),
			}, func(f doctor.Finding) {
				if f.Verdict == doctor.Failed {
					failed++
				}
				if p.format == formatTable {
					drawFinding(p, f)
				} else {
					p.item(findingFields(f))
				}
				_ = p.flush() // its error sticks in the printer
			})
			if err := p.finish(cmd.Context().Err()); err != nil || failed == 0 {
				return err
			}
			return fmt.Errorf("%s failed", plural.Of(failed, "check"))
		},
	}
}

func findingFields(f doctor.Finding) []field {
	return []field{
		textField("step", f.Step), textField("target", f.Target), textField("status", string(f.Verdict)), millisField("ms", f.Took),
		{name: "detail", text: bytetext.Printable(f.Detail)}, {name: "fix", text: bytetext.Printable(f.Fix)},
	}
}

// drawFinding has columns of fixed widths, since each line is shown as soon as it is known.
func drawFinding(p *printer, f doctor.Finding) {
	screen := p.table.screen
	look := map[doctor.Verdict]style{doctor.Passed: green, doctor.Warning: yellow, doctor.Failed: red}[f.Verdict]
	verdict, step := fmt.Sprintf("%-5s", f.Verdict), fmt.Sprintf("%-13s %7.1f ms  ", f.Step, f.Took.Seconds()*1000)
	fmt.Fprint(p.out, screen.paint(look, verdict), step)
	indent, room := len(verdict)+len(step), 0
	if screen.width > 0 {
		room = max(screen.width-indent, 20)
	}
	lines := wrap(bytetext.Printable(strings.TrimPrefix(f.Target+": "+f.Detail, ": ")), room)
	if f.Fix != "" {
		for _, line := range wrap(bytetext.Printable("Fix: "+f.Fix), room) {
			lines = append(lines, screen.paint(bold, line))
		}
	}
	fmt.Fprintln(p.out, strings.Join(lines, "\n"+strings.Repeat(" ", indent)))
}
