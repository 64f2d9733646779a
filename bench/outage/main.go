//go:build linux

// Command outage stages a production outage. An HTTP service takes gets and scans at a
// steady rate, with only a 10 s operation timeout set, and the region server that does
// not hold meta freezes. It does this for Remora, the Java client and gohbase in turn.
// Run it from the repository's root, on a machine that is doing nothing else.
package main

import (
	"bufio"
	"cmp"
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/internal/bench"
	"github.com/remora-hbase/remora/internal/realhbase"
)

//go:embed java/*.java
var javaSources embed.FS

const (
	rows    = 100_000
	timeout = 10 * time.Second
)

var (
	rate   = flag.Int("rate", 2000, "requests a second")
	warmup = flag.Duration("warmup", 45*time.Second, "how long each service runs before the freeze")
	freeze = flag.Duration("freeze", time.Minute, "how long the server is frozen; its session allows 66 s")
	only   = flag.String("only", "remora,gohbase,java-async,java-sync", "the services to run")
	serve  = flag.String("serve", "", "be Remora's service, for the ZooKeeper at this address")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "outage:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	if *serve != "" {
		client, err := remora.ConnectConfig(ctx, remora.Config{ZooKeeper: []string{*serve}, Timeout: timeout})
		if err != nil {
			return err
		}
		return bench.Serve(bench.NewRemora(client, bench.Usual), 0, os.Stdout)
	}
	// A server's last heartbeat can be a third of its session old, so 90 s does not always
	// outlast a freeze of 60 s.
	cluster, err := realhbase.Start(ctx, realhbase.Options{Heap: "2g", Site: map[string]string{"zookeeper.session.timeout": "100000"}})
	if err != nil {
		return err
	}
	defer cluster.Stop()
	s, err := setStage(ctx, cluster)
	if err != nil {
		return err
	}
	commands, err := services(ctx, cluster)
	if err != nil {
		return err
	}
	fmt.Println(heading)
	for name := range strings.SplitSeq(*only, ",") {
		if commands[name] == nil {
			return fmt.Errorf("no service is named %q", name)
		}
		if err := s.try(ctx, name, commands[name]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// A stage is the server to freeze, and keys that are on it and that are not.
type stage struct {
	victim        *realhbase.Daemon
	sick, healthy []string
}

func setStage(ctx context.Context, cluster *realhbase.Cluster) (s stage, err error) {
	client, err := remora.ConnectConfig(ctx, remora.Config{ZooKeeper: []string{cluster.ZooKeeper.Addr()}, Timeout: 5 * time.Minute})
	if err != nil {
		return s, err
	}
	defer client.Close()
	if err := bench.Load(ctx, client, bench.Usual.WithRows(rows)); err != nil {
		return s, err
	}
	if _, s.victim, err = cluster.MetaServer(); err != nil {
		return s, err
	}
	regions, err := cluster.Regions(bench.Table)
	var keys []string
	for i := range rows {
		keys = append(keys, bench.Key(i))
	}
	slices.Sort(keys)
	for _, r := range regions {
		first, _ := slices.BinarySearch(keys, r.Start)
		end, _ := slices.BinarySearch(keys, cmp.Or(r.End, "\xff"))
		own := keys[first : end-bench.ServiceRows] // no scan leaves its region
		if r.Server == s.victim {
			s.sick = append(s.sick, own...)
		} else {
			s.healthy = append(s.healthy, own...)
		}
	}
	return s, err
}

func services(ctx context.Context, cluster *realhbase.Cluster) (map[string][]string, error) {
	self, selfErr := os.Executable()
	gohbase, quorum := filepath.Join(cluster.Dir, "gohbase"), cluster.ZooKeeper.Addr()
	if out, err := exec.CommandContext(ctx, "go", "-C", "bench/gohbase", "build", "-o", gohbase, ".").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	java, err := cluster.JavaProgram(ctx, javaSources)
	java = append(java, "Service")
	return map[string][]string{
		"remora":     {self, "-serve", quorum},
		"gohbase":    {gohbase, "--quorum", quorum, "--tuning", "no-wait", "--serve", timeout.String()},
		"java-sync":  append(slices.Clone(java), "sync", quorum),
		"java-async": append(slices.Clone(java), "async", quorum),
	}, errors.Join(selfErr, err)
}

// try takes one service through the outage, and prints how it fared.
func (s stage) try(ctx context.Context, name string, command []string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	out, err := cmd.StdoutPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		return err
	}
	defer func() {
		cancel()
		_ = cmd.Wait() // it was killed
	}()
	addr, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		return fmt.Errorf("it gave no address: %w", err)
	}

	sleep := func(d time.Duration) {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	var o outcome
	load := s.startTraffic(ctx, strings.TrimSpace(addr))
	sleep(*warmup)
	o.frozen, o.memory[0] = time.Now(), memory(cmd.Process.Pid, "VmRSS")
	if err := s.victim.Pause(); err != nil {
		return err
	}
	sleep(*freeze / 2)
	o.memory[1] = memory(cmd.Process.Pid, "VmRSS")
	sleep(*freeze / 2)
	o.thawed, o.memory[2] = time.Now(), memory(cmd.Process.Pid, "VmRSS")
	if err := s.victim.Resume(); err != nil {
		return err
	}
	sleep(aftermath)
	o.memory[3], o.requests = memory(cmd.Process.Pid, "VmHWM"), load.stop()
	fmt.Println(o.line(name))
	return ctx.Err()
}
