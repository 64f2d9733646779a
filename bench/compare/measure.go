//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/remora-hbase/remora/internal/bench"
	"github.com/remora-hbase/remora/internal/procstat"
	"github.com/remora-hbase/remora/internal/realhbase"
)

// A measurement is a contender's own result, and what it cost the servers.
type measurement struct {
	bench.Result
	serverCPUPerOp float64
}

// takeTurns measures each contender once in each round. A peer that fails is left with no
// measurements, and the rest go on.
func (p plan) takeTurns(ctx context.Context, cluster *realhbase.Cluster, contenders []*contender, what benchCase) ([][]measurement, error) {
	runs := make([][]measurement, len(contenders))
	for round := range p.rounds {
		for turn := range contenders {
			i, compiling := (turn+round)%len(contenders), p.javaWarmup
			if round > 0 {
				compiling = 0
			}
			if len(runs[i]) < round { // it has failed
				continue
			}
			procstat.AwaitCompilers(cluster.PIDs()...)
			switch m, err := contenders[i].measure(ctx, cluster, what, compiling); {
			case err == nil:
				runs[i] = append(runs[i], m)
			case !contenders[i].isPeer() || ctx.Err() != nil:
				return nil, fmt.Errorf("%s: %w", contenders[i].name, err)
			default:
				fmt.Fprintf(os.Stderr, "%s failed in %s: %v\n", contenders[i].name, what.name, err)
				contenders[i].process.end()
				runs[i], contenders[i].process = nil, nil
			}
		}
	}
	return runs, nil
}

func (c *contender) measure(ctx context.Context, cluster *realhbase.Cluster, what benchCase, compiling time.Duration) (m measurement, err error) {
	if c.process == nil {
		if c.process, err = start(ctx, c.command(what)); err != nil {
			return m, err
		}
	}
	running := c.process
	defer time.AfterFunc(10*time.Minute+compiling+what.Warmup+what.Duration, func() { _ = running.cmd.Process.Kill() }).Stop()
	if c.isJava() {
		// If it has ended, its output says why.
		_, _ = fmt.Fprintln(running.in, what.Workload, what.Callers, what.Rows, what.Columns, what.ValueSize,
			compiling.Milliseconds(), what.Warmup.Milliseconds(), what.Duration.Milliseconds())
		m, err = running.result(cluster)
		procstat.AwaitCompilers(running.cmd.Process.Pid)
		return m, err
	}
	m, err = running.result(cluster)
	_ = running.cmd.Wait() // it has yet to close, and has given its result
	c.process = nil
	return m, err
}

type process struct {
	cmd *exec.Cmd
	in  io.Writer
	// lines are its standard output and error together.
	lines *bufio.Scanner
}

func start(ctx context.Context, args []string) (*process, error) {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	return &process{cmd, in, bufio.NewScanner(out)}, nil
}

func (p *process) end() {
	if p != nil {
		_ = p.cmd.Process.Kill() // it may have ended
		_ = p.cmd.Wait()
	}
}

func (p *process) result(cluster *realhbase.Cluster) (m measurement, _ error) {
	var log strings.Builder
	marks := map[string]time.Duration{}
	for p.lines.Scan() {
		switch line := p.lines.Text(); {
		case line == bench.Measuring || line == bench.Measured:
			marks[line] = procstat.CPU(cluster.PIDs()...)
		case strings.HasPrefix(line, "{"):
			err := json.Unmarshal([]byte(line), &m.Result)
			m.serverCPUPerOp = (marks[bench.Measured] - marks[bench.Measuring]).Seconds() * 1e6 / float64(m.Ops)
			return m, err
		default:
			fmt.Fprintln(&log, line)
		}
	}
	return m, fmt.Errorf("it ended with no result:\n%s", &log)
}
