//go:build linux

// Command compare runs the same workloads through Remora, the Java client and
// gohbase, each in its own process, against one real HBase that it starts. Run
// it from the repository's root, on a machine that is doing nothing else.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/internal/bench"
	"github.com/remora-hbase/remora/internal/procstat"
	"github.com/remora-hbase/remora/internal/realhbase"
	"github.com/remora-hbase/remora/kerberos"
)

type plan struct {
	cases        []benchCase
	rtts         []time.Duration
	only         []string
	security     string
	rounds, rows int
	duration     time.Duration
	javaWarmup   time.Duration
	serverWarmup time.Duration
}

// A benchCase is a workload at a number of callers.
type benchCase struct {
	workload string
	callers  int
}

func main() {
	p, err := parseFlags()
	if err == nil {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		err = p.run(ctx)
		stop()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

func parseFlags() (p plan, err error) {
	// Reads come first, while the table is all in files and in the cache.
	cases := flag.String("cases", "get:1,get:64,get:1024,put:1,put:64,put:1024", "workload:callers, ... of "+strings.Join(bench.Workloads, " "))
	rtts := flag.String("rtt", "", "round trips to add through a proxy, such as 0,1ms,20ms (default: no proxy)")
	only := flag.String("only", "", "contenders to run, by name (default: all)")
	flag.StringVar(&p.security, "security", "", "what every connection has: tls for mutual TLS, or Kerberos's authentication, integrity or privacy")
	flag.IntVar(&p.rounds, "rounds", 3, "runs of each contender, which take turns")
	flag.IntVar(&p.rows, "rows", bench.DefaultRows, "rows in the table")
	flag.DurationVar(&p.duration, "duration", 5*time.Second, "measured time of a run")
	flag.DurationVar(&p.javaWarmup, "java-warmup", time.Minute, "longest that a JVM runs before it is measured")
	flag.DurationVar(&p.serverWarmup, "server-warmup", 3*time.Minute, "longest that the servers run each workload before any is measured")
	flag.Parse()

	list := func(s string) []string { return strings.FieldsFunc(s, func(r rune) bool { return r == ',' }) }
	p.only = list(*only)
	for _, text := range list(*cases) {
		workload, callers, _ := strings.Cut(text, ":")
		c := benchCase{workload: workload}
		if c.callers, err = strconv.Atoi(callers); err != nil || !slices.Contains(bench.Workloads, workload) {
			return p, fmt.Errorf("case %q is not workload:callers", text)
		}
		p.cases = append(p.cases, c)
	}
	for _, text := range list(*rtts) {
		rtt, err := time.ParseDuration(text)
		if err != nil {
			return p, err
		}
		p.rtts = append(p.rtts, rtt)
	}
	if !slices.Contains([]string{"", "tls", "authentication", "integrity", "privacy"}, p.security) || p.security != "" && len(p.rtts) > 0 {
		return p, fmt.Errorf("-security %q is not one of its values, or comes with -rtt", p.security)
	}
	if p.rounds < 1 {
		return p, fmt.Errorf("-rounds %d is not above zero", p.rounds)
	}
	return p, nil
}

func (p plan) run(ctx context.Context) error {
	opts := realhbase.Options{
		Heap: "4g", Optimised: true, Proxied: len(p.rtts) > 0, Site: map[string]string{"zookeeper.session.timeout": "120000"},
		TLS: p.security == "tls", Kerberos: p.security != "" && p.security != "tls",
	}
	if opts.Kerberos {
		opts.Site["hbase.rpc.protection"] = p.security
	}
	cluster, err := realhbase.Start(ctx, opts)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	contenders, err := p.build(ctx, cluster)
	if err != nil {
		return err
	}
	if err := p.load(ctx, cluster); err != nil {
		return err
	}

	warmed := map[string]bool{}
	for _, c := range p.cases {
		if !warmed[c.workload] {
			warmed[c.workload] = true
			if err := p.warmServers(ctx, cluster, c.workload); err != nil {
				return err
			}
		}
		for i := range max(len(p.rtts), 1) {
			title := fmt.Sprintf("%s, %d callers", c.workload, c.callers)
			for _, proxy := range cluster.Proxies {
				proxy.SetDelay(p.rtts[i])
			}
			if len(p.rtts) > 0 {
				title += fmt.Sprintf(", %v added by a proxy", p.rtts[i])
			}
			contenders := slices.DeleteFunc(slices.Clone(contenders), func(who contender) bool { return !who.runs(c) })
			runs, err := p.takeTurns(ctx, cluster, contenders, c)
			if err != nil {
				return fmt.Errorf("%s: %w", title, err)
			}
			report(os.Stdout, title, contenders, runs)
		}
	}
	return nil
}

func connect(ctx context.Context, cluster *realhbase.Cluster, disableMerging bool) (*remora.Client, error) {
	cfg, err := remora.LoadConfig(cluster.ConfDir(), "?timeout=2m")
	if err != nil {
		return nil, err
	}
	cfg.Kerberos.Provider, cfg.DisableMerging = kerberos.Provider, disableMerging
	return remora.ConnectConfig(ctx, cfg)
}

func (p plan) load(ctx context.Context, cluster *realhbase.Cluster) error {
	client, err := connect(ctx, cluster, false)
	if err != nil {
		return err
	}
	defer client.Close()
	if err := bench.Create(ctx, client); err != nil {
		return err
	}
	if err := bench.Fill(ctx, bench.Remora(client, 0), p.rows); err != nil {
		return err
	}
	return cluster.Flush(bench.Table)
}

// warmServers runs a workload, as single calls and as Multis, until the servers have
// stopped compiling.
func (p plan) warmServers(ctx context.Context, cluster *realhbase.Cluster, workload string) error {
	for _, proxy := range cluster.Proxies {
		proxy.SetDelay(0)
	}
	const settled = 200 * time.Millisecond
	for end, compiled := time.Now().Add(p.serverWarmup), -settled; time.Now().Before(end); {
		for _, alone := range []bool{false, true} {
			client, err := connect(ctx, cluster, alone)
			if err != nil {
				return err
			}
			opts := bench.Options{Workload: workload, Callers: 16, Rows: p.rows, Duration: 2 * time.Second}
			_, err = bench.Run(ctx, bench.Remora(client, 0), opts, io.Discard)
			if client.Close(); err != nil {
				return err
			}
		}
		before := compiled
		if compiled = procstat.AwaitCompilers(cluster.PIDs()...); compiled-before < settled {
			break
		}
	}
	return nil
}
