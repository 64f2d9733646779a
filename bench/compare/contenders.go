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
}

// resident reports whether one process serves every round, to be warmed only once.
func (c contender) resident() bool { return strings.HasPrefix(c.name, "java") }

func (c contender) isPeer() bool { return !strings.HasPrefix(c.name, "remora") }

// runs leaves out the variants that would only repeat other figures.
func (c contender) runs(what benchCase) bool {
	switch c.name {
	case "remora-typed":
		return what.workload == "get" || what.workload == "scan"
	case "remora-writer", "remora-journal", "java-buffered":
		return what.workload == "load"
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
	jvm, err := cluster.JavaProgram(ctx, javaSources)
	if err != nil {
		return nil, err
	}

	where := []string{"--url", cluster.URL()}
	if p.security != "" {
		where = []string{"--site", cluster.ConfDir()}
	}
	quorum, rows := cluster.ZooKeeper.Addr(), strconv.Itoa(p.rows)
	goFlags := func(c benchCase) []string {
		return []string{"--callers", strconv.Itoa(c.callers), "--rows", rows, "--duration", p.duration.String()}
	}
	java := func(api string) contender {
		return contender{"java-" + api, func(c benchCase) []string {
			return slices.Concat(jvm, []string{
				"Peer", api, quorum, c.workload, strconv.Itoa(c.callers), rows,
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
			return slices.Concat([]string{remoraBin, "bench", c.workload, "--reuse", "--format", "json"}, where, goFlags(c), flags)
		}}
	}
	all := []contender{
		ours("remora"), ours("remora-typed", "--typed"), ours("remora-parallel", "--parallel", "4"),
		ours("remora-writer", "--buffered"), ours("remora-journal", "--journal", filepath.Join(cluster.Dir, "journal")),
		java("buffered"), java("sync"), java("async"), gohbase("default"), gohbase("no-queue"), gohbase("no-wait"),
	}
	if p.security != "" { // gohbase has none
		all = slices.DeleteFunc(all, func(c contender) bool { return strings.HasPrefix(c.name, "gohbase") })
	}
	for _, name := range p.only {
		if !slices.ContainsFunc(all, func(c contender) bool { return c.name == name }) {
			return nil, fmt.Errorf("no contender is named %q", name)
		}
	}
	return slices.DeleteFunc(all, func(c contender) bool { return len(p.only) > 0 && !slices.Contains(p.only, c.name) }), nil
}
