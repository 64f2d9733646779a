//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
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

// takeTurns measures each contender once in each round. One that stays between its
// turns is stopped, so that it takes nothing from the others.
func (p plan) takeTurns(ctx context.Context, cluster *realhbase.Cluster, contenders []contender, what benchCase) (_ [][]measurement, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Hour)
	defer cancel()
	runs, processes := make([][]measurement, len(contenders)), make([]*process, len(contenders))
	defer func() {
		for _, running := range processes {
			running.end()
		}
	}()
	for round := range p.rounds {
		for turn := range contenders {
			i := (turn + round) % len(contenders)
			procstat.AwaitCompilers(cluster.PIDs()...)
			if processes[i] != nil {
				err = processes[i].resume()
			} else {
				processes[i], err = start(ctx, contenders[i].command(what))
			}
			var m measurement
			if err == nil {
				m, err = processes[i].measure(cluster)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", contenders[i].name, err)
			}
			if runs[i] = append(runs[i], m); contenders[i].resident() {
				_ = processes[i].cmd.Process.Signal(syscall.SIGSTOP) // its next turn shows if it has ended
			} else {
				_ = processes[i].cmd.Wait() // it has yet to close, and has given its result
				processes[i] = nil
			}
		}
	}
	return runs, nil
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

func (p *process) resume() error {
	_, err := p.in.Write([]byte{'\n'})
	return errors.Join(err, p.cmd.Process.Signal(syscall.SIGCONT))
}

func (p *process) end() {
	if p != nil {
		_ = p.cmd.Process.Kill() // it may have ended
		_ = p.cmd.Wait()
	}
}

func (p *process) measure(cluster *realhbase.Cluster) (m measurement, _ error) {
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
