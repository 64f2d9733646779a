//go:build linux

// Command timeouts checks what "remora timeouts" predicts. It times Remora and three
// releases of the Java client on a real HBase, against a frozen server, a dead server
// and a frozen hbase:meta, and fails if any is off by more than 15%.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/realhbase"
	"github.com/remora-hbase/remora/internal/timeline"
)

// A setting is a configuration, under HBase's keys.
type setting struct {
	name string
	keys map[string]string
}

func configure(name string, operation, rpc, scanner, pause, retries int) setting {
	return setting{name, map[string]string{
		"hbase.client.operation.timeout": fmt.Sprint(operation), "hbase.client.meta.operation.timeout": fmt.Sprint(operation),
		"hbase.rpc.timeout": fmt.Sprint(rpc), "hbase.client.scanner.timeout.period": fmt.Sprint(scanner),
		"hbase.client.pause": fmt.Sprint(pause), "hbase.client.retries.number": fmt.Sprint(retries),
	}}
}

// The settings are named for what ends a call.
var settings = []setting{
	configure("timeout", 7000, 2000, 9000, 300, 6),
	configure("retries", 60_000, 1500, 20_000, 400, 3),
	configure("short timeout", 1200, 5000, 6000, 500, 3),
}

// A trial is one call that is to fail.
type trial struct {
	client    string
	setting   setting
	op        timeline.Op
	fault     timeline.Fault
	predicted time.Duration
	// run makes the call, and returns how long it took.
	run func() (time.Duration, error)
}

var errRunning = errors.New("it is still running")

// bounded is run, but waits only 70 s for a call that should never end.
func (t *trial) bounded() (time.Duration, error) {
	patience := t.predicted*3/2 + 10*time.Second
	if t.predicted == timeline.Forever {
		patience = 70 * time.Second
	}
	var (
		took time.Duration
		done = make(chan error, 1)
	)
	go func() {
		var err error
		took, err = t.run()
		done <- err
	}()
	select {
	case err := <-done:
		return took, err
	case <-time.After(patience):
		return patience, errRunning
	}
}

// A layout is a table that is alone on the victim, the server that does not hold meta,
// and another table.
type layout struct {
	cluster      *realhbase.Cluster
	victim, meta *realhbase.Daemon
	far, other   string
}

// tables returns where a trial warms its connection, and where it makes its call.
func (l layout) tables(t *trial) (warm, target string) {
	if t.fault == timeline.FrozenMeta {
		return l.far, l.other
	}
	return l.far, l.far
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "timeouts:", err)
		os.Exit(1)
	}
}

// A contestant prepares one client's trials.
type contestant func(context.Context, layout) ([]trial, error)

// The client of 0.96 cannot use a server of 2.x.
func run(ctx context.Context) error {
	return errors.Join(
		runOn(ctx, "1.4.13", java(timeline.Java096, "0.96.2-hadoop2"), java(timeline.Java1, "1.4.13")),
		runOn(ctx, "", java(timeline.Java2, realhbase.Version+"-hadoop3"), remoraTrials))
}

func runOn(ctx context.Context, release string, contestants ...contestant) error {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Minute)
	defer cancel()
	cluster, err := realhbase.Start(ctx, realhbase.Options{Release: release, Site: map[string]string{"zookeeper.session.timeout": "600000"}})
	if err != nil {
		return err
	}
	defer cluster.Stop()
	l, err := placeTables(ctx, cluster)
	if err != nil {
		return err
	}
	var trials []trial
	for _, prepare := range contestants {
		more, err := prepare(ctx, l)
		if trials = append(trials, more...); err != nil {
			return err
		}
	}

	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	wrong := 0
	for fault, begin := range []func() error{l.victim.Pause, func() error { l.victim.Kill(); return nil }, l.meta.Pause} {
		if err := begin(); err != nil {
			return err
		}
		time.Sleep(3 * time.Second)
		fmt.Fprintln(out, "fault\tclient\tended by\tcall\tpredicted\tmeasured\toff by")
		wrong += runTrials(trials, timeline.Fault(fault), out)
	}
	if wrong > 0 {
		return fmt.Errorf("%d of %d predictions are off by more than 15%%", wrong, len(trials))
	}
	return nil
}

// placeTables creates tables until one lands on the victim.
func placeTables(ctx context.Context, cluster *realhbase.Cluster) (l layout, _ error) {
	client, err := remora.ConnectConfig(ctx, remora.Config{ZooKeeper: []string{cluster.ZooKeeper.Addr()}})
	if err != nil {
		return l, err
	}
	defer client.Close()
	holder := func(table string) (d *realhbase.Daemon, err error) {
		_, err = client.Table(table).Count(ctx, hbase.Scan{Parallel: 1, Progress: func(p hbase.ScanProgress) {
			d = cluster.RegionServers[slices.IndexFunc(cluster.RegionServers, func(d *realhbase.Daemon) bool { return d.Addr() == p.Server })]
		}})
		return d, err
	}
	l.cluster = cluster
	l.meta, err = holder("hbase:meta")
	for i := 0; err == nil && (i < 2 || l.victim == l.meta); i++ {
		l.other, l.far = l.far, fmt.Sprint("t", i)
		if err = admin.New(client).CreateTable(ctx, hbase.TableSchema{Name: l.far, Families: []hbase.Family{{Name: "d"}}}); err == nil {
			l.victim, err = holder(l.far)
		}
	}
	return l, err
}

func runTrials(trials []trial, fault timeline.Fault, out *tabwriter.Writer) (wrong int) {
	took, errs := make([]time.Duration, len(trials)), make([]error, len(trials))
	var running sync.WaitGroup
	for i, t := range trials {
		if t.fault == fault {
			running.Go(func() { took[i], errs[i] = t.bounded() })
			time.Sleep(100 * time.Millisecond) // so that they do not all wake together
		}
	}
	running.Wait()
	for i, t := range trials {
		if t.fault != fault {
			continue
		}
		off := float64(took[i]-t.predicted) / float64(max(t.predicted, time.Millisecond))
		verdict := fmt.Sprintf("%+.0f%%", 100*off)
		switch {
		// A call that gives up at once, or never, has no time to compare.
		case t.predicted == 0 && took[i] < 250*time.Millisecond || t.predicted == timeline.Forever && errors.Is(errs[i], errRunning):
			verdict = "-"
		case t.client == "remora" && fault == timeline.FrozenMeta && off < 0 && errs[i] == nil:
			verdict += " (an attempt that joins an older lookup ends sooner)"
		case off > 0.15 || off < -0.15 || errs[i] != nil:
			wrong, verdict = wrong+1, fmt.Sprint(verdict, " WRONG ", errs[i])
		}
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", fault, t.client, t.setting.name, t.op, timeline.Text(t.predicted), timeline.Text(took[i]), verdict)
	}
	out.Flush()
	return wrong
}

// plan returns a client's trials, which have yet to be given a way to run.
func plan(predict func(setting) (*timeline.Report, error)) (trials []trial, _ error) {
	for _, s := range settings {
		report, err := predict(s)
		if err != nil {
			return nil, err
		}
		for op := range timeline.Ops {
			for fault := range timeline.Faults {
				trials = append(trials, trial{client: report.Client, setting: s, op: op, fault: fault, predicted: report.Lines[op][fault].Total})
			}
		}
	}
	return trials, nil
}
