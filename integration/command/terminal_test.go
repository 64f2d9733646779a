//go:build unix

package command

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/mattn/go-runewidth"
	"golang.org/x/term"
)

// A terminal is a command that runs on a pseudo-terminal.
type terminal struct {
	t     *testing.T
	cmd   *exec.Cmd
	pty   *os.File
	ended chan struct{}

	mu sync.Mutex
	// unread is what has been printed, and not yet returned by expect.
	unread string
}

func open(t *testing.T, columns uint16, env []string, args ...string) *terminal {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(append(os.Environ(), "TERM=xterm", "LC_ALL=C.UTF-8", "REMORA_HISTORY="+os.DevNull), env...)
	f, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: columns})
	must(t, err)
	s := &terminal{t: t, cmd: cmd, pty: f, ended: make(chan struct{})}
	go func() {
		defer close(s.ended)
		for b, n, err := make([]byte, 4096), 0, error(nil); err == nil; {
			n, err = f.Read(b)
			s.mu.Lock()
			s.unread += strings.ReplaceAll(string(b[:n]), "\r", "")
			s.mu.Unlock()
		}
		_ = cmd.Wait() // exit reads its status
	}()
	t.Cleanup(func() {
		<-s.ended
		f.Close()
	})
	return s
}

func (s *terminal) press(keys string) {
	s.t.Helper()
	_, err := s.pty.WriteString(keys)
	must(s.t, err)
}

// expect waits for some text, and returns all that came up to its end.
func (s *terminal) expect(text string) string {
	s.t.Helper()
	for end := time.Now().Add(patience); ; time.Sleep(2 * time.Millisecond) {
		s.mu.Lock()
		before, after, found := strings.Cut(s.unread, text)
		if found {
			s.unread = after
		}
		s.mu.Unlock()
		if found {
			return before + text
		} else if time.Now().After(end) {
			s.t.Fatalf("no %q in %q", text, before)
		}
	}
}

const prompt = "remora> "

// enter types the rest of a line, and returns what its command printed.
func (s *terminal) enter(keys string) string {
	s.t.Helper()
	s.press(keys + "\r")
	s.expect("\n")
	return strings.TrimSuffix(s.expect(prompt), prompt)
}

// exit waits for the command to end, and returns the rest of its output.
func (s *terminal) exit(status int) string {
	s.t.Helper()
	select {
	case <-s.ended:
	case <-time.After(patience):
		s.t.Fatal("the command did not end")
	}
	if got := s.cmd.ProcessState.ExitCode(); got != status {
		s.t.Fatalf("exit %d, and not %d, after %q", got, status, s.unread)
	}
	return s.unread
}

var noColour = []string{"NO_COLOR=1"}

func TestShellEditsCompletesAndRemembers(t *testing.T) {
	useCluster(t)
	history := filepath.Join(t.TempDir(), "history")
	env := append([]string{"REMORA_HISTORY=" + history}, noColour...)
	s := open(t, 100, env, "shell")
	s.expect(prompt)
	s.enter("create users details stats")
	// Tab completes a command, a table and a family, and Ctrl-A goes to the start.
	s.enter("pu\tus\tu#1 de\tname='张 三' st\tn=\\x00\\xFF")
	want(t, s.enter("et users u#1\x01g"), "u#1  details:name  张 三\n", `u#1  stats:n       \x00\xFF`)
	want(t, s.enter("\x1b[A --form\tjsonl"), `{"key":"u#1"`)
	want(t, s.enter("scan user"), "did you mean users?")
	want(t, s.enter("scan 'users"), "left open")
	s.enter("use --format csv")
	want(t, s.enter(" scan users --columns details,s\tn"), "key,column,value\n")
	s.press("count users")
	s.expect("count users")
	s.press("\x03")
	s.expect("^C")
	s.expect(prompt)
	s.press("\x04")
	s.exit(0)

	saved, err := os.ReadFile(history)
	must(t, err)
	if info, _ := os.Stat(history); !strings.HasSuffix(string(saved), "use --format csv\n") || info.Mode().Perm() != 0o600 {
		t.Errorf("the history, of mode %v, is:\n%s", info.Mode(), saved)
	}
	s = open(t, 100, env, "shell")
	s.expect(prompt)
	want(t, s.enter("\x12jsonl"), `{"key":"u#1"`) // Ctrl-R
	s.press("exit\r")
	s.exit(0)
}

func TestInterruptStopsTheCommandAndNotTheShell(t *testing.T) {
	useCluster(t)
	succeed(t, root, "remora create users d; remora put users a d:q=1")
	s := open(t, 80, noColour, "shell")
	s.expect(prompt)
	before, err := term.GetState(int(s.pty.Fd()))
	must(t, err)
	thaw := sync.OnceFunc(freeze(t))
	defer thaw()
	for _, line := range []string{"count users", "get users a"} {
		s.press(line + "\r")
		s.expect("waiting for the cluster")
		s.press("\x03")
		want(t, s.expect(prompt), "canceled")
	}
	thaw()
	want(t, s.enter("count users"), "1\n")

	// Being told to end, at the prompt, must not leave the terminal raw.
	must(t, s.cmd.Process.Signal(syscall.SIGTERM))
	s.exit(1)
	fresh, other, err := pty.Open()
	must(t, err)
	defer fresh.Close()
	defer other.Close()
	normal, _ := term.GetState(int(fresh.Fd()))
	if after, err := term.GetState(int(s.pty.Fd())); err != nil || *after != *normal {
		t.Errorf("the terminal was left as %v, and not %v (at the prompt it was %v): %v", after, normal, before, err)
	}
}

func TestDestructiveCommandsAsk(t *testing.T) {
	useCluster(t)
	succeed(t, root, `remora shell <<'END'
		create users d e --split m
		put users a1 d:q=1
		put users a2 d:q=2
		put users b d:q=3
		snapshot create users monday
END`)
	const question = "Go ahead? [y/N] "
	for line, says := range map[string]string{
		"drop users":              "deletes table users and all its data. Its families are d, e, in 2 regions",
		"truncate users":          "deletes every row of table users.",
		"delete users --prefix a": "begins with 'a'. That is 2 rows.",
		"alter users --drop d":    "all data in family d of table users",
		"snapshot restore monday": "It was taken of table users at 20",
		"snapshot drop monday":    "deletes snapshot monday",
	} {
		for _, refusal := range []string{"\r", "no\r", "\x03", "\x04"} {
			s := open(t, 80, nil, strings.Fields(line)...)
			want(t, s.expect(question), says)
			s.press(refusal)
			want(t, s.exit(1), "nothing was changed")
		}
		if output, status := bash(t, root, "echo y | remora "+line); status != 2 || !strings.Contains(output, "add --yes") {
			t.Errorf("%s with no terminal: exit %d: %s", line, status, output)
		}
	}
	want(t, open(t, 80, nil, "drop", "usres").exit(1), "did you mean users?")
	want(t, succeed(t, root, "remora count users; remora snapshot ls"), "3\n", "monday")

	// The time taken to answer is no part of the deadline.
	s := open(t, 80, nil, "delete", "users", "--prefix", "a")
	s.expect(question)
	s.press("y\r")
	want(t, s.exit(0), "2\n")
	s = open(t, 80, nil, "shell")
	s.expect(prompt)
	for answer, tables := range [...]string{"users\n", ""} {
		s.press("drop users\r")
		s.expect(question)
		if s.enter([]string{"n", "YES"}[answer]); s.enter("ls") != tables {
			t.Errorf("after answer %d, ls does not print %q", answer, tables)
		}
	}
	s.press("\x04")
	s.exit(0)
}

func TestTablesFitTheTerminal(t *testing.T) {
	useCluster(t)
	text := strings.Repeat("数据库客户端a", 20)
	succeed(t, root, "remora create users d --split m; remora put users 用户 d:long="+text+` 'd:\x1B]0;x\x07=\x1B[2J\xC2\x9B\xE2\x80\xAE\x0D'`)
	for _, columns := range []uint16{31, 80} {
		output := open(t, columns, noColour, "scan", "users").exit(0)
		for line := range strings.Lines(output) {
			if runewidth.StringWidth(strings.TrimSuffix(line, "\n")) > int(columns) {
				t.Errorf("this is wider than %d: %s", columns, line)
			}
		}
		if shown := regexp.MustCompile(`[数据库客端]`).FindAllString(output, -1); len(shown) != 100 || strings.ContainsAny(output, "\x1b\x07\u009b\u202e") {
			t.Errorf("at %d columns, text is missing or a control code is shown:\n%q", columns, output)
		}
	}
	want(t, open(t, 80, nil, "scan", "users").exit(0), "\x1b[1mKEY\x1b[0m")
	if output := open(t, 80, noColour, "regions", "users").exit(0); strings.Count(output, "\n") != 3 {
		t.Errorf("two regions take more than a line each:\n%s", output)
	}
}

func TestProgressIsOnlyForATerminal(t *testing.T) {
	useCluster(t)
	succeed(t, root, "remora create users d")
	thaw := sync.OnceFunc(freeze(t))
	defer thaw()
	piped := exec.CommandContext(t.Context(), program, "count", "users")
	var output strings.Builder
	piped.Stdout, piped.Stderr = &output, &output
	must(t, piped.Start())
	s := open(t, 80, nil, "count", "users")
	s.expect("waiting for the cluster")
	thaw()
	want(t, s.exit(0), "\x1b[K0\n")
	if err := piped.Wait(); err != nil || output.String() != "0\n" {
		t.Errorf("down a pipe: %v: %q", err, &output)
	}
}
