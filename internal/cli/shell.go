package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/internal/datafile"
)

// A session is what a shell keeps between commands.
type session struct {
	stdout, stderr io.Writer
	options
	// client is dialled by the first command that needs it.
	client *remora.Client
	// editor is nil in a script.
	editor *editor
	ended  bool
}

func (s *session) sameCluster(o options) bool {
	o.format = s.format
	return o == s.options
}

func (s *session) disconnect() {
	if s.client != nil {
		s.client.Close()
		s.client = nil
	}
}

func (s *session) newApp() *app {
	return &app{stdout: s.stdout, stderr: s.stderr, options: s.options, session: s}
}

func (a *app) shellCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "shell [FILE]",
		Short: "Run commands on one connection, at a prompt or from a script",
		Long: `Run commands on one connection, at a prompt or from a script.

At the prompt, Tab completes, the arrows and Ctrl-R search the history, Ctrl-C stops
the running command, and Ctrl-D leaves. A script, from FILE or a pipe, has a command
on each line, and stops at the first that fails.`,
		Example: "  remora shell --url zk1,zk2\n  echo 'count users' | remora shell",
		Args:    takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := a.config(cmd); err != nil {
				return err
			}
			a.started = true
			s := &session{stdout: a.stdout, stderr: a.stderr, options: a.options}
			defer s.disconnect()
			if len(args) > 0 && args[0] != "-" {
				f, err := os.Open(args[0])
				if err != nil {
					return err
				}
				defer f.Close()
				return s.runScript(cmd.Context(), f)
			}
			if screenOf(os.Stdin).width == 0 || screenOf(a.stdout).width == 0 {
				return s.runScript(cmd.Context(), os.Stdin)
			}
			return s.converse(cmd.Context())
		},
	}
}

// sessionCommands are those that only a shell has.
func (a *app) sessionCommands() []*cobra.Command {
	return []*cobra.Command{{
		Use: "exit", Aliases: []string{"quit", `\q`}, Short: "Leave the shell", Args: takes,
		Run: func(*cobra.Command, []string) { a.session.ended = true },
	}, {
		Use: "use", Short: "Keep --url, --site, --timeout or --format for the commands that follow", Example: "  use --format jsonl", Args: takes,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().NFlag() == 0 {
				return errors.New("give --url, --site, --timeout or --format")
			}
			if _, err := a.config(cmd); err != nil {
				return err
			}
			if !a.session.sameCluster(a.options) {
				a.session.disconnect()
			}
			a.session.options = a.options
			return nil
		},
	}}
}

// run runs one line, and returns its exit status.
func (s *session) run(ctx context.Context, line string) int {
	if strings.HasPrefix(strings.TrimSpace(line), "#") {
		return exitOK
	}
	args, _, err := splitWords(line)
	if err != nil {
		s.newApp().say("remora: " + err.Error())
		return exitUsage
	}
	if args = withoutProgram(args); len(args) == 0 {
		return exitOK
	}
	return s.newApp().run(ctx, args)
}

// withoutProgram lets a line be pasted from outside the shell.
func withoutProgram(args []string) []string {
	if len(args) > 0 && args[0] == "remora" {
		return args[1:]
	}
	return args
}

func (s *session) runScript(ctx context.Context, script io.Reader) error {
	lines := bufio.NewScanner(transform.NewReader(script, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, datafile.MaxLine)
	number := 0
	// next joins a line that ends in a space and a backslash to the one after.
	next := func() (string, error) {
		var command strings.Builder
		for lines.Scan() {
			number++
			head, more := strings.CutSuffix(lines.Text(), ` \`)
			if command.WriteString(head); !more || command.Len() == len(head) && strings.HasPrefix(strings.TrimSpace(head), "#") {
				return command.String(), nil
			} else if command.WriteByte(' '); command.Len() > datafile.MaxLine {
				return "", bufio.ErrTooLong
			}
		}
		if lines.Err() == nil && command.Len() > 0 {
			return "", fmt.Errorf("line %d ends in a backslash, and no line follows", number)
		}
		return "", cmp.Or(lines.Err(), io.EOF)
	}
	for !s.ended {
		line, err := unlessCancelled(ctx, next)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, bufio.ErrTooLong):
			return fmt.Errorf("a command after line %d is past the limit of %d MiB", number, datafile.MaxLine>>20)
		case err != nil:
			return err
		}
		if status := s.run(ctx, line); status != exitOK {
			fmt.Fprintf(s.stderr, "remora: the script stopped at line %d\n", number)
			return reported(status)
		}
	}
	return nil
}

// converse runs what a person types, until they leave or the process is told to end.
func (s *session) converse(ctx context.Context) error {
	// From here an interrupt is for one command, and no longer ends ctx.
	signal.Reset(os.Interrupt)
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)

	s.editor = newEditor(s.stderr, func(args []string) string {
		var offers strings.Builder
		a := s.newApp()
		a.stdout, a.stderr = &offers, io.Discard
		a.run(ctx, append([]string{cobra.ShellCompNoDescRequestCmd}, withoutProgram(args)...))
		return offers.String()
	})
	defer s.editor.close()
	fmt.Fprintln(s.stderr, "Type help for the commands. Tab completes, and Ctrl-D leaves.")
	for !s.ended {
		line, err := s.editor.readCommand(ctx, "remora> ")
		if errors.Is(err, io.EOF) {
			fmt.Fprintln(s.stdout)
			return nil
		} else if err != nil {
			return err
		}
		running, stop := signal.NotifyContext(ctx, os.Interrupt)
		s.run(running, line)
		stop()
	}
	return nil
}
