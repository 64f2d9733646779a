//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/remora-hbase/remora/internal/bench"
	"github.com/remora-hbase/remora/internal/realhbase"
)

//go:embed java/*.java
var javaSources embed.FS

// A contender is a client in one configuration.
type contender struct {
	name    string
	command func(benchCase) []string
}

func (c contender) isPeer() bool { return !strings.HasPrefix(c.name, "remora") }

// runs leaves out the variants of Remora that would only repeat its figures.
func (c contender) runs(what benchCase) bool {
	switch c.name {
	case "remora-typed":
		return what.workload == "get" || what.workload == "scan"
	case "remora-parallel":
		return what.workload == "scan"
	}
	return true
}

// build compiles the contenders, and prints their versions.
func (p plan) build(ctx context.Context, cluster *realhbase.Cluster) ([]contender, error) {
	remoraBin, gohbaseBin := filepath.Join(cluster.Dir, "remora"), filepath.Join(cluster.Dir, "gohbase")
	fmt.Printf("HBase and its Java client %s, ", realhbase.Version)
	for _, args := range [][]string{
		{"build", "-o", remoraBin, "./cmd/remora"},
		{"-C", "bench/gohbase", "build", "-o", gohbaseBin, "."},
		{"-C", "bench/gohbase", "list", "-m", "github.com/tsuna/gohbase"},
	} {
		cmd := exec.CommandContext(ctx, "go", args...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		if err := cmd.Run(); err != nil {
			return nil, fmt.Errorf("go %s: %w", strings.Join(args, " "), err)
		}
	}
	classpath, err := realhbase.Classpath(ctx, javaSources)
	if err != nil {
		return nil, err
	}

	quorum, rows := cluster.ZooKeeper.Addr(), strconv.Itoa(p.rows)
	goFlags := func(c benchCase) []string {
		return []string{"--callers", strconv.Itoa(c.callers), "--rows", rows, "--duration", p.duration.String()}
	}
	java := func(api string) contender {
		return contender{"java-" + api, func(c benchCase) []string {
			return slices.Concat([]string{"java"}, realhbase.JavaFlags(), []string{
				"-cp", classpath, "Peer", api, quorum, c.workload, strconv.Itoa(c.callers), rows,
				fmt.Sprint(p.javaWarmup.Milliseconds()), fmt.Sprint(p.duration.Milliseconds()),
			})
		}}
	}
	gohbase := func(tuning string) contender {
		return contender{"gohbase-" + tuning, func(c benchCase) []string {
			return append([]string{gohbaseBin, "--quorum", quorum, "--tuning", tuning, "--workload", c.workload}, goFlags(c)...)
		}}
	}
	ours := func(name string, flags ...string) contender {
		return contender{name, func(c benchCase) []string {
			return slices.Concat([]string{remoraBin, "bench", c.workload, "--url", cluster.URL(), "--reuse", "--format", "json"}, goFlags(c), flags)
		}}
	}
	all := []contender{
		ours("remora"), ours("remora-typed", "--typed"), ours("remora-parallel", "--parallel", "4"),
		java("sync"), java("async"), gohbase("default"), gohbase("no-queue"), gohbase("no-wait"),
	}
	for _, name := range p.only {
		if !slices.ContainsFunc(all, func(c contender) bool { return c.name == name }) {
			return nil, fmt.Errorf("no contender is named %q", name)
		}
	}
	return slices.DeleteFunc(all, func(c contender) bool { return len(p.only) > 0 && !slices.Contains(p.only, c.name) }), nil
}

// A measurement is a contender's own result, and what it cost the servers.
type measurement struct {
	bench.Result
	serverCPUPerOp float64
}

func (c contender) measure(ctx context.Context, cluster *realhbase.Cluster, what benchCase) (m measurement, err error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Minute)
	defer cancel()
	args := c.command(what)
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	var stdout, log bytes.Buffer
	cmd.Stdout = &stdout
	stderr, err := cmd.StderrPipe()
	if err != nil {
		return m, err
	}
	if err := cmd.Start(); err != nil {
		return m, err
	}
	marks := map[string]time.Duration{}
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if line := lines.Text(); line == bench.Measuring || line == bench.Measured {
			if marks[line], err = serverCPU(cluster); err != nil {
				cancel()
			}
		}
		fmt.Fprintln(&log, lines.Text())
	}
	if err := errors.Join(err, cmd.Wait()); err != nil {
		return m, fmt.Errorf("%w\n%s", err, &log)
	}
	if err := json.Unmarshal(stdout.Bytes(), &m.Result); err != nil {
		return m, fmt.Errorf("%w in %q", err, &stdout)
	}
	m.serverCPUPerOp = (marks[bench.Measured] - marks[bench.Measuring]).Seconds() * 1e6 / float64(m.Ops)
	return m, nil
}

// serverCPU returns the user and system time of the region servers.
func serverCPU(cluster *realhbase.Cluster) (total time.Duration, err error) {
	for _, d := range cluster.RegionServers {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", d.PID()))
		if err != nil {
			return 0, err
		}
		const userTime, tick = 11, 10 * time.Millisecond // the field's place after the name, and its unit
		for _, field := range strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))[userTime : userTime+2] {
			ticks, err := strconv.Atoi(field)
			if err != nil {
				return 0, err
			}
			total += time.Duration(ticks) * tick
		}
	}
	return total, nil
}
