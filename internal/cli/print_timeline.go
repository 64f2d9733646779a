package cli

import (
	"encoding/json"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/remora-hbase/remora/internal/bytetext"
	"github.com/remora-hbase/remora/internal/timeline"
)

func (a *app) printTimeline(r *timeline.Report) error {
	p := a.newSinglePrinter("call", "fault", "attempts", "ms")
	switch {
	case p.isJSON():
		encoded, err := json.Marshal(timelineJSON(r))
		if err != nil {
			return err
		}
		p.value(encoded)
	case p.format == formatCSV:
		for op := range timeline.Ops {
			for fault, line := range r.Lines[op] {
				ms, _ := json.Marshal(millis(line.Total)) // a number always encodes
				p.record(op.String(), timeline.Fault(fault).String(), attemptsOf(line, "%d"), string(ms))
			}
		}
	default:
		w := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0)
		drawTimeline(w, r)
		_ = w.Flush() // its error sticks in the printer
	}
	return p.finish(nil)
}

func attemptsOf(line timeline.Line, format string) string {
	if line.Total >= timeline.Forever {
		return ""
	}
	return fmt.Sprintf(format, line.Attempts)
}

type timelineReport struct {
	Client   string             `json:"client"`
	Get      callReport         `json:"get"`
	Put      callReport         `json:"put"`
	Scan     callReport         `json:"scan"`
	Findings []timeline.Finding `json:"findings"`
}

type callReport struct {
	WorstCase  *int64 `json:"worst_case_ms"`
	Frozen     *int64 `json:"frozen_server_ms"`
	Dead       *int64 `json:"dead_server_ms"`
	FrozenMeta *int64 `json:"frozen_meta_ms"`
}

func millis(d time.Duration) *int64 {
	if d >= timeline.Forever {
		return nil
	}
	return new(d.Milliseconds())
}

func timelineJSON(r *timeline.Report) timelineReport {
	call := func(op timeline.Op) callReport {
		lines := r.Lines[op]
		return callReport{
			millis(r.WorstCase(op)), millis(lines[timeline.Frozen].Total), millis(lines[timeline.Dead].Total), millis(lines[timeline.FrozenMeta].Total),
		}
	}
	return timelineReport{r.Client, call(timeline.Get), call(timeline.Put), call(timeline.Scan), append([]timeline.Finding{}, r.Findings...)}
}

func drawTimeline(w *tabwriter.Writer, r *timeline.Report) {
	fmt.Fprintf(w, "%s, operation timeout %s\n\nThe limit on one try at each step:\n", r.Client, timeline.Text(r.Timeout))
	for _, step := range r.Steps {
		fmt.Fprintf(w, "  %s\t%s\t%s\n", step.Name, timeline.Text(step.Limit), step.Note)
	}
	fmt.Fprintln(w, "\nEach call until it fails (# begins an attempt, = waits for an answer, . pauses):")
	for op := range timeline.Ops {
		fmt.Fprintf(w, "\n%s, worst case %s\n", op, timeline.Text(r.WorstCase(op)))
		for fault, line := range r.Lines[op] {
			fmt.Fprintf(w, "  %s\t%s\t%s\t%s\n", timeline.Fault(fault), timeline.Text(line.Total), attemptsOf(line, "%dx"), line.Bar())
		}
	}
	for _, f := range r.Findings {
		fmt.Fprintf(w, "\n! %s\n", bytetext.Printable(f.Text))
	}
}
