//go:build unix

package realhbase

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

// A Daemon is one process of a Cluster. Its methods are for one goroutine at a
// time.
type Daemon struct {
	Name string
	// Host is the name that the daemon advertises. It listens on 127.0.0.1.
	Host string
	Port int

	infoPort  int
	program   string
	args, env []string
	readyLine string
	log       string
	process   *os.Process
	exited    chan struct{}
}

// Addr returns the address that clients are told to dial.
func (d *Daemon) Addr() string { return net.JoinHostPort(d.Host, strconv.Itoa(d.Port)) }

// ListenAddr returns the address that the daemon is bound to.
func (d *Daemon) ListenAddr() string { return net.JoinHostPort(loopback, strconv.Itoa(d.Port)) }

// PID returns the process id.
func (d *Daemon) PID() int { return d.process.Pid }

// Log returns what the daemon has logged since it last started.
func (d *Daemon) Log() ([]byte, error) { return os.ReadFile(d.log) }

// Kill ends the daemon as a crash would, and waits until it is gone.
func (d *Daemon) Kill() {
	if d.process != nil {
		_ = d.process.Kill() // fails only if it has already exited
		<-d.exited
	}
}

// Exited is closed once the daemon's present process has ended.
func (d *Daemon) Exited() <-chan struct{} { return d.exited }

// Pause freezes the daemon. Without HDFS, a pause that outlasts the ZooKeeper
// session must end with Kill.
func (d *Daemon) Pause() error { return d.process.Signal(syscall.SIGSTOP) }

// Resume ends a Pause.
func (d *Daemon) Resume() error { return d.process.Signal(syscall.SIGCONT) }

// Restart kills the daemon if it runs, starts it on the same port, and waits
// until it is ready.
func (d *Daemon) Restart(ctx context.Context) error {
	d.Kill()
	if err := d.start(); err != nil {
		return err
	}
	return d.await(ctx, d.readyLine)
}

func (d *Daemon) start() error {
	if d.process != nil {
		if err := os.Rename(d.log, fmt.Sprintf("%s.%d", d.log, d.process.Pid)); err != nil {
			return err
		}
	}
	log, err := os.Create(d.log)
	if err != nil {
		return err
	}
	defer log.Close()
	return d.spawn(func(cmd *exec.Cmd) { cmd.Stdout, cmd.Stderr = log, log })
}

func (d *Daemon) spawn(wire func(*exec.Cmd)) error {
	cmd := exec.CommandContext(context.Background(), d.program, d.args...)
	cmd.Dir, cmd.Env = filepath.Dir(d.log), append(os.Environ(), d.env...)
	cmd.SysProcAttr = childAttr()
	wire(cmd)
	started, exited := make(chan error), make(chan struct{})
	go func() {
		// The parent-death signal follows the thread that forked, so that
		// thread is kept for as long as the child lives.
		runtime.LockOSThread()
		defer close(exited)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // a killed daemon has no status worth reading
		}
	}()
	if err := <-started; err != nil {
		return fmt.Errorf("start %s: %w", d.Name, err)
	}
	d.process, d.exited = cmd.Process, exited
	return nil
}

// await waits until the daemon has logged a text.
func (d *Daemon) await(ctx context.Context, text string) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	for {
		log, err := d.Log()
		if err != nil || bytes.Contains(log, []byte(text)) {
			return err
		}
		tail := log[max(0, len(log)-4000):]
		select {
		case <-time.After(100 * time.Millisecond):
		case <-d.exited:
			return fmt.Errorf("%s exited while starting:\n%s", d.Name, tail)
		case <-ctx.Done():
			return fmt.Errorf("%s is not ready: %w\n%s", d.Name, ctx.Err(), tail)
		}
	}
}
