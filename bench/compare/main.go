//go:build linux

// Command compare runs the same workloads through Remora, the Java client and
// gohbase, each in its own process, against one real HBase that it starts. Run
// it from the repository's root, on a machine that is doing nothing else.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/remora-hbase/remora/internal/bench"
)

type plan struct {
	cases             []benchCase
	rtts              []time.Duration
	only              []string
	security, gohbase string
	rounds            int
	javaWarmup        time.Duration
	serverWarmup      time.Duration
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
	var base bench.Options
	cases := flag.String("cases", "core", "the suites core, wide and growth, or cases such as get:64 and put:16:columns=1:value-size=100000")
	rtts := flag.String("rtt", "", "round trips to add through a proxy, such as 0,1ms,20ms (default: no proxy)")
	only := flag.String("only", "", "contenders to run, by name (default: all)")
	flag.StringVar(&p.security, "security", "", "what every connection has: tls for mutual TLS, or Kerberos's authentication, integrity or privacy")
	flag.IntVar(&p.rounds, "rounds", 3, "runs of each contender, which take turns")
	flag.StringVar(&p.gohbase, "gohbase", "", "another build of bench/gohbase, to run as the contenders other-*")
	flag.DurationVar(&base.Duration, "duration", 2*time.Second, "measured time of a run")
	flag.DurationVar(&base.Warmup, "warmup", 500*time.Millisecond, "how long each run goes before it is measured")
	flag.DurationVar(&p.javaWarmup, "java-warmup", time.Minute, "longest that a JVM also runs each case, until its compiler settles")
	flag.DurationVar(&p.serverWarmup, "server-warmup", 2*time.Minute, "the same for the servers")
	flag.Parse()

	list := func(s string) []string { return strings.FieldsFunc(s, func(r rune) bool { return r == ',' }) }
	p.only = list(*only)
	if p.cases, err = parseCases(*cases, base); err != nil {
		return p, err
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
	cluster, err := p.startServers(ctx)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	all, err := p.build(ctx, cluster.Cluster)
	if err != nil {
		return err
	}
	defer func() {
		for _, who := range all {
			who.process.end()
		}
	}()

	var bars []bar
	for _, c := range p.cases {
		cluster.setDelay(0)
		if err := cluster.prepare(ctx, c); err != nil {
			return err
		}
		if err := cluster.warm(ctx, c, p.serverWarmup); err != nil {
			return err
		}
		contenders := slices.DeleteFunc(slices.Clone(all), func(who *contender) bool { return !who.runs(c) })
		for i := range max(len(p.rtts), 1) {
			title := c.name
			if len(p.rtts) > 0 {
				cluster.setDelay(p.rtts[i])
				title += fmt.Sprintf(" +%v", p.rtts[i])
			}
			runs, err := p.takeTurns(ctx, cluster.Cluster, contenders, c)
			if err != nil {
				return fmt.Errorf("%s: %w", title, err)
			}
			bars = append(bars, report(os.Stdout, title, contenders, runs)...)
		}
	}
	chart(os.Stdout, bars)
	return nil
}
