package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bytetext"
	"github.com/remora-hbase/remora/internal/retry"
)

// loadPatience is how long a command waits for figures that it can do without.
const loadPatience = 3 * time.Second

type loads = map[string]hbase.RegionLoad

func regionLoads(ctx context.Context, admin *admin.Admin) (loads, error) {
	ctx, cancel := context.WithTimeout(ctx, loadPatience)
	defer cancel()
	status, err := admin.Status(ctx)
	return status.RegionLoads, err
}

func (a *app) regionsCommand() *cobra.Command {
	var sample time.Duration
	cmd := &cobra.Command{
		Use:   "regions TABLE",
		Short: "List a table's regions, with bars of their sizes and requests",
		Long: `List a table's regions, with bars of their sizes and requests.

Requests are the rows read and written since each region last opened, or during
--sample. A region is hot if it has 1,000 and three times the average of the rest.`,
		Example: "  remora regions users --sample 10s",
		Args:    takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			if sample < 0 {
				return fmt.Errorf("--sample %v is below zero", sample)
			}
			return a.streaming(cmd, func(ctx context.Context, client *remora.Client) error {
				a.waiting = a.startWaiting()
				defer a.waiting.stop()
				return a.showRegions(ctx, admin.New(client), args[0], sample)
			})
		},
	}
	cmd.Flags().DurationVar(&sample, "sample", 0, "count requests for this long; servers report every 3s")
	return cmd
}

func (a *app) showRegions(ctx context.Context, admin *admin.Admin, table string, sample time.Duration) error {
	regions, err := admin.Regions(ctx, table)
	if err != nil {
		return err
	}
	found, err := regionLoads(ctx, admin)
	if before := found; err == nil && sample > 0 {
		retry.Within(ctx, sample).Wait(nil)
		if regions, err = admin.Regions(ctx, table); err != nil {
			return err
		}
		found, err = regionLoads(ctx, admin)
		for name, now := range found {
			if was := before[name]; now.Reads >= was.Reads && now.Writes >= was.Writes { // or else it has reopened
				now.Reads, now.Writes = now.Reads-was.Reads, now.Writes-was.Writes
				found[name] = now
			}
		}
	}
	if err != nil {
		a.say("There are no sizes or requests: " + err.Error())
	}
	s := newSkew(regions, found)
	if a.format == formatTable {
		return a.drawRegions(regions, s)
	}
	return printItems(a, regions, s.fields)
}

// A skew compares the loads of a table's regions.
type skew struct {
	loads                             loads
	regions, largest, busiest, totals int64
}

func sizeOf(l hbase.RegionLoad) int64     { return l.FileMB + l.MemoryMB }
func requestsOf(l hbase.RegionLoad) int64 { return l.Reads + l.Writes }

func newSkew(regions []hbase.Region, found loads) skew {
	s := skew{loads: found, regions: int64(len(regions))}
	for _, r := range regions {
		l := found[r.Name]
		s.largest, s.busiest, s.totals = max(s.largest, sizeOf(l)), max(s.busiest, requestsOf(l)), s.totals+requestsOf(l)
	}
	return s
}

func (s skew) isHot(l hbase.RegionLoad) bool {
	n := requestsOf(l)
	return s.regions > 1 && n >= 1000 && n >= 3*(s.totals-n)/(s.regions-1)
}

func (s skew) fields(r hbase.Region) []field {
	l, known := s.loads[r.Name]
	figures := []field{numberField("size_mb", sizeOf(l)), numberField("reads", l.Reads), numberField("writes", l.Writes), {"hot", fmt.Sprint(s.isHot(l)), true}}
	for i := 0; i < len(figures) && !known; i++ {
		figures[i].text = ""
	}
	return append([]field{textField("name", r.EncodedName), textField("start", r.Start), textField("end", r.End), textField("server", r.Server)}, figures...)
}

// roomForNames is the width of a terminal that has room for regions' names and ends.
const roomForNames = 132

func (a *app) drawRegions(regions []hbase.Region, s skew) error {
	pick := func(cells ...string) []string {
		if width := screenOf(a.stdout).width; width > 0 && width < roomForNames {
			return append(cells[1:2], cells[3:]...)
		}
		return cells
	}
	p := a.newPrinter()
	p.table.add(bold, pick("NAME", "START", "END", "SERVER", "SIZE", "REQUESTS"))
	for _, r := range regions {
		size, requests, look := "", "", plain
		if l, known := s.loads[r.Name]; known {
			size = fmt.Sprintf("%s %*d MiB", bar(sizeOf(l), s.largest), len(fmt.Sprint(s.largest)), sizeOf(l))
			requests = fmt.Sprintf("%s %*d", bar(requestsOf(l), s.busiest), len(fmt.Sprint(s.busiest)), requestsOf(l))
			if s.isHot(l) {
				requests, look = requests+" hot", red
			}
		}
		p.table.add(look, pick(bytetext.Escape(r.EncodedName), bytetext.Escape(r.Start), bytetext.Escape(r.End), bytetext.Escape(r.Server), size, requests))
	}
	return p.finish(nil)
}

// bar draws a share of the most. Anything above zero shows.
func bar(n, most int64) string {
	const width = 10
	filled := 0
	if n > 0 {
		filled = max(int(float64(n)/float64(most)*width+0.5), 1)
	}
	return strings.Repeat("#", filled) + strings.Repeat(".", width-filled)
}
