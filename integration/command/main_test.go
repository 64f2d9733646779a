//go:build unix

package command

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
)

const module = "github.com/remora-hbase/remora"

var long = flag.Bool("long", false, "compile what is installed from outside the checkout, and build every release archive")

// root is the checkout, and program the command that was built from it.
var root, program string

func TestMain(m *testing.M) {
	flag.Parse()
	if err := runAll(m); err != nil {
		log.Fatal(err)
	}
}

func runAll(m *testing.M) (err error) {
	if root, err = filepath.Abs("../.."); err != nil {
		return err
	}
	bin, err := os.MkdirTemp("", "remora-command-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(bin)
	program = filepath.Join(bin, "remora")
	if out, err := exec.CommandContext(context.Background(), "go", "build", "-buildvcs=false", "-o", program, module+"/cmd/remora").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	if err := startCluster(); err != nil {
		return err
	}
	defer stopCluster()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "REMORA_") || name == "HBASE_CONF_DIR" || name == "NO_COLOR" {
			os.Unsetenv(name)
		}
	}
	if err := errors.Join(os.Setenv("REMORA_URL", cluster.URL()), os.Setenv("REMORA_TIMEOUT", "2m"), os.Setenv("PATH", bin+":"+os.Getenv("PATH"))); err != nil {
		return err
	}
	m.Run()
	return nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// patience bounds every wait. It is long, since the tests share their cores.
const patience = 2 * time.Minute

// bash runs a script in a folder, and returns all that it printed and its exit status.
func bash(t *testing.T, dir, script string) (output string, status int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(t, err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// succeed is bash for a script that must not fail.
func succeed(t *testing.T, dir, script string) string {
	t.Helper()
	output, status := bash(t, dir, script)
	if status != 0 {
		t.Fatalf("%s\nexit %d:\n%s", script, status, output)
	}
	return output
}

func want(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Fatalf("no %q in:\n%s", part, got)
		}
	}
}

// useCluster gives a test the cluster, and empties it afterwards.
func useCluster(t *testing.T) *remora.Client {
	t.Helper()
	client, err := remora.Connect(t.Context(), "")
	must(t, err)
	t.Cleanup(func() {
		defer client.Close()
		a, ctx := admin.New(client), context.Background()
		tables, err := a.ListTables(ctx)
		for _, table := range tables {
			err = errors.Join(err, a.DropTable(ctx, table))
		}
		snapshots, snapshotsErr := a.ListSnapshots(ctx)
		for _, snapshot := range snapshots {
			err = errors.Join(err, a.DropSnapshot(ctx, snapshot.Name))
		}
		namespaces, namespacesErr := a.ListNamespaces(ctx)
		for _, namespace := range namespaces {
			if !slices.Contains([]string{"default", "hbase"}, namespace.Name) {
				err = errors.Join(err, a.DropNamespace(ctx, namespace.Name))
			}
		}
		must(t, errors.Join(err, snapshotsErr, namespacesErr))
	})
	return client
}
