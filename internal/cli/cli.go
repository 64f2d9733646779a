// Package cli is the remora command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bytetext"
)

// The exit statuses.
const (
	exitOK      = 0
	exitFailure = 1
	exitUsage   = 2
)

// options are the flags that every command takes.
type options struct {
	url, site string
	timeout   time.Duration
	format    format
}

// An app is one run of one command.
type app struct {
	stdout, stderr io.Writer
	options
	// session is set inside a shell.
	session *session

	// started is set once the arguments are accepted. An error before that is
	// one of usage.
	started bool
	// families are those that the command was given, in case one is misspelt.
	families []string
	// waiting shows that the command is still at work, until it has something to say.
	waiting *progress
}

// Run runs the command and returns its exit status.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	return (&app{stdout: stdout, stderr: stderr, format: formatTable}).run(ctx, args)
}

// A reported is a failure that has been explained already, and its exit status.
type reported int

func (r reported) Error() string { return fmt.Sprint("exit status ", int(r)) }

func (a *app) run(ctx context.Context, args []string) int {
	root := a.rootCommand()
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		a.addCompletions(root)
	}
	root.SetArgs(shieldNumbers(args))
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil || errors.Is(err, errReaderGone) && a.session == nil {
		return exitOK
	} else if errors.Is(err, errReaderGone) {
		a.session.ended = true
		return exitOK
	} else if status, ok := errors.AsType[reported](err); ok {
		return int(status)
	}
	a.say("remora: " + strings.TrimSpace(err.Error()))
	switch {
	case !a.started:
		fmt.Fprintf(a.stderr, "Usage: %s\nSee '%s --help'.\n", cmd.UseLine(), cmd.CommandPath())
		return exitUsage
	case errors.Is(err, hbase.ErrInvalid):
		return exitUsage
	}
	return exitFailure
}

// say writes a message, which can hold stored bytes, to standard error.
func (a *app) say(message string) {
	a.waiting.stop()
	for line := range strings.Lines(message) {
		fmt.Fprintln(a.stderr, bytetext.Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")))
	}
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "remora",
		Short: "Read, write and administer Apache HBase",
		Long: `Read, write and administer Apache HBase.

Name the cluster with --url or REMORA_URL, or with --site or HBASE_CONF_DIR.

In arguments and output, printable UTF-8 stands as it is, and any other byte,
or a backslash, is \xNN. Put -- before arguments that begin with a dash and are
not numbers.`,
		Version:       thisBuild().version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(suggestFlag)
	flags := root.PersistentFlags()
	flags.StringVar(&a.url, "url", a.url, "the cluster's `URL`: hbase+zk://host:2181/hbase, hbase+rpc://host:16000 or host1,host2")
	flags.StringVar(&a.site, "site", a.site, "an hbase-site.xml `FILE`")
	flags.DurationVar(&a.timeout, "timeout", a.timeout, "the limit for the command, or in a scan for each wait (default 30s)")
	flags.Var(&a.format, "format", "the output `FORMAT`: table, json, jsonl, csv or tsv")
	root.AddCommand(a.devCommand(), a.gatewayCommand(), a.benchCommand(), a.timeoutsCommand(), a.sizeCommand(), a.journalCommand(), a.versionCommand())
	if a.session == nil {
		root.AddCommand(a.shellCommand())
	} else {
		root.AddCommand(a.sessionCommands()...)
	}
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Rows:", a.getCommand(), a.putCommand(), a.incrCommand(), a.deleteCommand(), a.scanCommand(), a.countCommand(),
		a.importCommand(), a.exportCommand())
	group("Tables:", a.listCommand(), a.createCommand(), a.describeCommand(), a.alterCommand(), a.enableCommand(), a.disableCommand(),
		a.truncateCommand(), a.dropCommand(), a.namespaceCommand(), a.snapshotCommand())
	group("Cluster:", a.doctorCommand(), a.statusCommand(), a.regionsCommand(), a.moveCommand(), a.splitCommand(), a.mergeCommand(), a.flushCommand(), a.compactCommand(), a.warmCommand())
	for _, cmd := range root.Commands() {
		cmd.SuggestFor = append(cmd.SuggestFor, knownElsewhereAs[cmd.Name()]...)
	}
	return root
}
