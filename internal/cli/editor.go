package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/peterh/liner"
	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora/internal/bytetext"
)

// An editor reads lines from the terminal. Between lines the terminal is as it was found,
// so that commands print, and are interrupted, as they are outside the shell.
type editor struct {
	line           *liner.State
	normal, typing liner.ModeApplier
	// history is the file that each command is added to, or nil.
	history *os.File
	last    string
}

// newEditor takes what answers cobra's request for the completions of some arguments.
func newEditor(stderr io.Writer, complete func(args []string) string) *editor {
	e := new(editor)
	e.normal, _ = liner.TerminalMode() // the caller has checked that it is a terminal
	e.line = liner.NewLiner()
	e.typing, _ = liner.TerminalMode()
	e.line.SetCtrlCAborts(true)
	e.line.SetMultiLineMode(true)
	e.line.SetTabCompletionStyle(liner.TabPrints)
	e.line.SetWordCompleter(func(line string, position int) (head string, offers []string, tail string) {
		typed, tail := string([]rune(line)[:position]), string([]rune(line)[position:])
		head, offers = completeLine(typed, complete)
		return head, offers, tail
	})
	if err := e.openHistory(); err != nil {
		fmt.Fprintln(stderr, "The history will not be kept:", err)
	}
	return e
}

func (e *editor) close() {
	e.line.Close()
	if e.history != nil {
		e.history.Close()
	}
}

// openHistory loads the newest lines of the file, and drops the older once they are many.
func (e *editor) openHistory() error {
	path := os.Getenv("REMORA_HISTORY")
	if path == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return err
		}
		path = filepath.Join(home, ".remora_history")
	}
	saved, _ := os.ReadFile(path) // there may be none yet
	lines := slices.Collect(strings.Lines(string(saved)))
	kept := lines[max(len(lines)-liner.HistoryLimit, 0):]
	for _, line := range kept {
		e.last = bytetext.Printable(strings.TrimRight(line, "\r\n"))
		e.line.AppendHistory(e.last)
	}
	const private = 0o600 // commands hold data
	if len(lines) > 2*len(kept) {
		if err := os.WriteFile(path, []byte(strings.Join(kept, "")), private); err != nil {
			return err
		}
	}
	var err error
	e.history, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, private)
	return err
}

// read returns "" for a line that was abandoned with Ctrl-C.
func (e *editor) read(ctx context.Context, prompt string) (string, error) {
	_ = e.typing.ApplyMode() // if the terminal has gone, the read will say so
	defer func() { _ = e.normal.ApplyMode() }()
	line, err := unlessCancelled(ctx, func() (string, error) { return e.line.Prompt(prompt) })
	if errors.Is(err, liner.ErrPromptAborted) {
		return "", nil
	}
	return line, err
}

// readCommand is read, and remembers the line unless it begins with a space.
func (e *editor) readCommand(ctx context.Context, prompt string) (string, error) {
	line, err := e.read(ctx, prompt)
	if err == nil && line != "" && line[0] != ' ' && line != e.last {
		e.last = line
		if e.line.AppendHistory(line); e.history != nil {
			fmt.Fprintln(e.history, line)
		}
	}
	return line, err
}

// completeLine returns the start of a line, and each word that could end it.
func completeLine(line string, complete func(args []string) string) (head string, offers []string) {
	args, last, _ := splitWords(line) // a quote may well be open
	if last == len(line) {
		args = append(args, "")
	}
	head, typed := line[:last], args[len(args)-1]
	// The answer is a line for each offer, and then a colon and a directive.
	answer := strings.Split(strings.TrimSpace(complete(args)), "\n")
	number, _ := strconv.Atoi(strings.TrimPrefix(answer[len(answer)-1], ":"))
	directive, offers := cobra.ShellCompDirective(number), answer[:len(answer)-1]
	if flag, value, joined := strings.Cut(typed, "="); joined && strings.HasPrefix(flag, "--") {
		head, typed = head+flag+"=", value
	}
	if len(offers) == 0 && directive == cobra.ShellCompDirectiveDefault {
		return head, filesBeginning(typed)
	}
	if len(offers) == 1 && directive&cobra.ShellCompDirectiveNoSpace == 0 {
		offers[0] += " "
	}
	return head, offers
}

func filesBeginning(typed string) (paths []string) {
	dir, start := filepath.Split(typed)
	entries, _ := os.ReadDir(filepath.Clean(dir)) // what cannot be listed is not offered
	quote := strings.NewReplacer(" ", `\ `, `'`, `\'`, `"`, `\"`)
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, start) || start == "" && name[0] == '.' || bytetext.Printable(name) != name {
			continue
		}
		if entry.IsDir() {
			name += "/"
		}
		paths = append(paths, quote.Replace(dir+name))
	}
	return paths
}
