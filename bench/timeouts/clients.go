//go:build linux

package main

import (
	"bufio"
	"context"
	"embed"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/realhbase"
	"github.com/remora-hbase/remora/internal/timeline"
)

//go:embed java/*.java
var javaSources embed.FS

func remoraTrials(ctx context.Context, l layout) ([]trial, error) {
	config := func(s setting) (remora.Config, error) {
		query := url.Values{}
		for key, value := range s.keys {
			query.Set(key, value)
		}
		return remora.ParseConfig(l.cluster.URL() + "?" + query.Encode())
	}
	trials, err := plan(func(s setting) (*timeline.Report, error) {
		cfg, err := config(s)
		return timeline.Remora(cfg), err
	})
	for i := 0; i < len(trials) && err == nil; i++ {
		var (
			t      = &trials[i]
			client *remora.Client
		)
		warm, target := l.tables(t)
		cfg, _ := config(t.setting) // plan has checked it
		cfg.Warm = []string{warm}
		client, err = remora.ConnectConfig(ctx, cfg)
		t.run = func() (time.Duration, error) {
			defer client.Close()
			return slowest(func() error { return call(ctx, client.Table(target), t.op) })
		}
	}
	return trials, err
}

// slowest makes many calls at once. The prediction is a worst case, and Remora
// shortens each pause at random.
func slowest(call func() error) (time.Duration, error) {
	const calls = 100
	var running sync.WaitGroup
	errs, start := make([]error, calls), time.Now()
	for i := range calls {
		running.Go(func() { errs[i] = call() })
	}
	if running.Wait(); slices.Contains(errs, nil) {
		return 0, errors.New("a call succeeded")
	}
	return time.Since(start), nil
}

func call(ctx context.Context, table *remora.Table, op timeline.Op) (err error) {
	// Not the run's deadline, which would replace the configured timeout.
	switch ctx = context.WithoutCancel(ctx); op {
	case timeline.Get:
		_, err = table.Exists(ctx, "r")
	case timeline.Put:
		err = table.Put(ctx, "r", hbase.Values{"d:r": nil})
	default:
		_, err = table.Count(ctx, hbase.Scan{Parallel: 1})
	}
	return err
}

func java(release timeline.Release, version string) contestant {
	return func(ctx context.Context, l layout) ([]trial, error) { return javaTrials(ctx, l, release, version) }
}

func javaTrials(ctx context.Context, l layout, release timeline.Release, version string) ([]trial, error) {
	trials, err := plan(func(s setting) (*timeline.Report, error) {
		return timeline.Java(release, func(key string) (string, error) { return s.keys[key], nil })
	})
	if err != nil {
		return nil, err
	}
	java, err := realhbase.JavaProgram(ctx, version, javaSources)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, java[0], append(java[1:], "-XX:TieredStopAtLevel=1", "Stall")...)
	var log strings.Builder
	cmd.Stderr = &log
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	answers := map[string]chan string{}
	for i := range trials {
		answers[fmt.Sprint(i)] = make(chan string, 1)
	}
	go func() {
		for lines := bufio.NewScanner(out); lines.Scan(); {
			if id, answer, _ := strings.Cut(lines.Text(), " "); answers[id] != nil {
				answers[id] <- answer
			}
		}
		_ = cmd.Wait() // it ends with the context
		for _, c := range answers {
			close(c)
		}
	}()

	for i := range trials {
		t, id := &trials[i], fmt.Sprint(i)
		warm, target := l.tables(t)
		line := fmt.Sprint("prepare ", id, " ", t.op, " ", warm, " ", target,
			" hbase.zookeeper.quorum=127.0.0.1 hbase.zookeeper.property.clientPort=", l.cluster.ZooKeeper.Port)
		for key, value := range t.setting.keys {
			line += " " + key + "=" + value
		}
		if fmt.Fprintln(in, line); <-answers[id] != "ready" {
			return nil, fmt.Errorf("the client %s could not make a %s:\n%s", version, t.op, &log)
		}
		t.run = func() (time.Duration, error) {
			fmt.Fprintln(in, "go", id)
			return time.ParseDuration(<-answers[id] + "ms")
		}
	}
	return trials, nil
}
