//go:build linux

package main

import (
	"context"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/remora-hbase/remora/internal/realhbase"
)

//go:embed java/*.java
var javaSources embed.FS

// A contender is a client in one configuration.
type contender struct {
	name    string
	command func(benchCase) []string
	// process is set while it runs. A JVM stays, so as to stay warm.
	process *process
}

func (c *contender) isJava() bool { return strings.HasPrefix(c.name, "java") }

func (c *contender) isPeer() bool { return !strings.HasPrefix(c.name, "remora") }

// runs leaves out the variants that would only repeat other figures.
func (c *contender) runs(what benchCase) bool {
	switch c.name {
	case "remora-typed":
		return what.name == "get:64" || what.name == "scan:1"
	case "remora-writer", "remora-journal", "java-buffered":
		return what.Workload == "load"
	case "remora-borrowed":
		return what.Workload == "scan" || what.Workload == "short-scan"
	case "remora-parallel":
		return what.Workload == "scan"
	}
	return true
}

// build compiles the contenders, and prints their versions.
func (p plan) build(ctx context.Context, cluster *realhbase.Cluster) ([]*contender, error) {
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
	jvm, err := cluster.JavaProgram(ctx, javaSources)
	if err != nil {
		return nil, err
	}

	where := []string{"--url", cluster.URL()}
	if p.security != "" {
		where = []string{"--site", cluster.ConfDir()}
	}
	goFlags := func(c benchCase) []string {
		return append(c.Flags(), "--callers", strconv.Itoa(c.Callers), "--warmup", c.Warmup.String(), "--duration", c.Duration.String())
	}
	java := func(api string) *contender {
		return &contender{name: "java-" + api, command: func(benchCase) []string { return slices.Concat(jvm, []string{"Peer", api}) }}
	}
	gohbase := func(name, program, tuning string) *contender {
		return &contender{name: name + "-" + tuning, command: func(c benchCase) []string {
			return append([]string{program, "--quorum", cluster.ZooKeeper.Addr(), "--tuning", tuning, "--workload", c.Workload}, goFlags(c)...)
		}}
	}
	ours := func(name string, flags ...string) *contender {
		return &contender{name: name, command: func(c benchCase) []string {
			return slices.Concat([]string{remoraBin, "bench", c.Workload, "--reuse", "--format", "json"}, where, goFlags(c), flags)
		}}
	}
	all := []*contender{
		ours("remora"), ours("remora-typed", "--typed"), ours("remora-borrowed", "--borrowed"), ours("remora-parallel", "--borrowed", "--parallel", "4"),
		ours("remora-writer", "--buffered"), ours("remora-journal", "--journal", filepath.Join(cluster.Dir, "journal")),
		java("buffered"), java("sync"), java("async"),
	}
	if p.security == "" { // gohbase has none
		all = append(all, gohbase("gohbase", gohbaseBin, "default"), gohbase("gohbase", gohbaseBin, "no-queue"), gohbase("gohbase", gohbaseBin, "no-wait"))
	}
	if p.gohbase != "" {
		all = append(all, gohbase("other", p.gohbase, "default"), gohbase("other", p.gohbase, "no-queue"), gohbase("other", p.gohbase, "no-wait"))
	}
	for _, name := range p.only {
		if !slices.ContainsFunc(all, func(c *contender) bool { return c.name == name }) {
			return nil, fmt.Errorf("no contender is named %q", name)
		}
	}
	return slices.DeleteFunc(all, func(c *contender) bool { return len(p.only) > 0 && !slices.Contains(p.only, c.name) }), nil
}
