//go:build unix

package command

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/remora-hbase/remora/hbase"
)

func TestScriptStopsAtItsFirstError(t *testing.T) {
	useCluster(t)
	dir := t.TempDir()
	script := "\ufeff# a comment \\\r\ncreate users d\r\n\r\nremora put users u#1 \\\r\n  'd:q=a b' d:r=\\x5C\r\nscan users\r\nget users nobody\r\nput users u#2 d:q=2"
	must(t, os.WriteFile(dir+"/script", []byte(script), 0o600))
	if output, status := bash(t, dir, "cat script | remora shell --format jsonl"); status != 1 || output != `{"key":"u#1","cells":{"d:q":"a b","d:r":"\\x5C"}}
remora: get users nobody: row not found
remora: the script stopped at line 7
` {
		t.Errorf("exit %d:\n%s", status, output)
	}
	for script, wanted := range map[string]int{
		"drop users": 2, "shell": 2, "import users -": 2, `put users a d:q=1 \`: 1, "exit\nnonsense": 0, "count users --url=": 2,
	} {
		must(t, os.WriteFile(dir+"/script", []byte(script), 0o600))
		if output, status := bash(t, dir, "remora shell script"); status != wanted {
			t.Errorf("%q: exit %d: %s", script, status, output)
		}
	}
	want(t, succeed(t, dir, "remora count users"), "1\n")
}

func TestScanEndsWithItsReader(t *testing.T) {
	client := useCluster(t)
	succeed(t, root, "remora create users d")
	var puts []*hbase.Mutation
	for i := range 5000 {
		puts = append(puts, hbase.NewPut(fmt.Sprintf("%04d", i)).Set("d:q", []byte(strings.Repeat("v", 2000))))
	}
	_, err := client.Table("users").Batch(t.Context(), puts...)
	must(t, err)
	for _, format := range []string{"table", "jsonl", "csv"} {
		if output := succeed(t, root, "remora scan users --format "+format+" | head -n 2"); strings.Count(output, "\n") != 2 {
			t.Errorf("%s: %s", format, output)
		}
	}
	// A real server's count is a second old, and is missing for a while after regions open.
	for calm, end := 0, time.Now().Add(45*time.Second); calm < 15; time.Sleep(100 * time.Millisecond) {
		open, err := openScanners(t)
		if calm++; open > 0 || err != nil {
			calm = 0
		}
		if time.Now().After(end) {
			t.Fatalf("%d scanners were left open: %v", open, err)
		}
	}

	// Nor does it wait for a row that is not coming, to find that nobody reads.
	thaw := sync.OnceFunc(freeze(t))
	defer thaw()
	if output, status := bash(t, root, "remora scan users | true"); status != 0 || output != "" {
		t.Errorf("exit %d: %s", status, output)
	}
}

func TestBashCompletesTablesAndFamilies(t *testing.T) {
	useCluster(t)
	succeed(t, root, `remora create users details 'a$(b)'; remora completion bash | bash -n`)
	for line, offers := range map[string]string{
		"get us":                "users\n:4",
		"get users r ''":        `a\x24\x28b\x29:` + "\ndetails:\n:6",
		"create us":             ":4",
		"alter users --drop d":  "details\n:4",
		"scan users --format j": "json\njsonl\n:4",
		"namespace drop d":      "default\n:4",
		"import users ''":       ":0",
	} {
		if got := succeed(t, root, "remora __completeNoDesc "+line+" 2>/dev/null"); got != offers+"\n" {
			t.Errorf("%s: got %q", line, got)
		}
	}
}

func TestDoctorPassesDevAndTheGateway(t *testing.T) {
	dev := exec.CommandContext(t.Context(), program, "dev", "--listen", "127.0.0.1:0")
	out, err := dev.StdoutPipe()
	must(t, err)
	must(t, dev.Start())
	url, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	want(t, succeed(t, root, "export REMORA_URL="+url+"remora create users d; remora doctor"), "users: it answered")

	gateway := exec.CommandContext(t.Context(), program, "gateway", "--listen", "127.0.0.1:0", "--url", strings.TrimSpace(url))
	out, err = gateway.StdoutPipe()
	must(t, err)
	must(t, gateway.Start())
	url, err = bufio.NewReader(out).ReadString('\n')
	must(t, err)
	want(t, succeed(t, root, "export REMORA_URL="+url+"remora doctor; remora doctor users; remora regions users"), "ok   thrift", "users: it answered", "There are no sizes")
	must(t, gateway.Process.Signal(os.Interrupt))
	must(t, gateway.Wait())
	must(t, dev.Process.Signal(os.Interrupt))
	must(t, dev.Wait())
}
