// Package cli is the remora command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bytetext"
)

// The exit statuses.
const (
	exitOK      = 0
	exitFailure = 1
	exitUsage   = 2
)

// An app is one run of the command: its streams and its global flags.
type app struct {
	stdout, stderr io.Writer

	url, site string
	timeout   time.Duration
	format    format

	// started is set once the arguments are accepted. An error before that is
	// one of usage.
	started bool
}

// Run runs the command and returns its exit status.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{stdout: stdout, stderr: stderr, format: formatTable}
	root := a.rootCommand()
	root.SetArgs(shieldNumbers(args))
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil || errors.Is(err, errReaderGone) {
		return exitOK
	}
	for line := range strings.Lines("remora: " + strings.TrimSpace(err.Error())) {
		fmt.Fprintln(stderr, bytetext.Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")))
	}
	switch {
	case !a.started:
		fmt.Fprintf(stderr, "Usage: %s\nSee '%s --help'.\n", cmd.UseLine(), cmd.CommandPath())
		return exitUsage
	case errors.Is(err, hbase.ErrInvalid):
		return exitUsage
	}
	return exitFailure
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
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.url, "url", "", "the cluster's `URL`: hbase+zk://host:2181/hbase, hbase+rpc://host:16000 or host1,host2")
	flags.StringVar(&a.site, "site", "", "an hbase-site.xml `FILE`")
	flags.DurationVar(&a.timeout, "timeout", 0, "the limit for the command, or in a scan for each wait (default 30s)")
	flags.Var(&a.format, "format", "the output `FORMAT`: table, json, jsonl, csv or tsv")
	root.AddCommand(a.serverCommands()...)
	root.AddCommand(a.benchCommand(), a.timeoutsCommand(), a.sizeCommand(), a.journalCommand())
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
	group("Cluster:", a.statusCommand(), a.regionsCommand(), a.moveCommand(), a.splitCommand(), a.mergeCommand(), a.flushCommand(), a.compactCommand(), a.warmCommand())
	return root
}

// work is the part of a command that needs the cluster.
type work func(ctx context.Context, client *remora.Client) error

// once connects and does one operation, all under one deadline.
func (a *app) once(cmd *cobra.Command, w work) error { return a.connect(cmd, true, w) }

// administer is once for work that needs an Admin.
func (a *app) administer(cmd *cobra.Command, w func(context.Context, *admin.Admin) error) error {
	return a.once(cmd, func(ctx context.Context, client *remora.Client) error { return w(ctx, admin.New(client)) })
}

// streaming connects and does work of any length, in which each wait is bounded.
func (a *app) streaming(cmd *cobra.Command, w work) error { return a.connect(cmd, false, w) }

func (a *app) connect(cmd *cobra.Command, oneDeadline bool, w work) error {
	cfg, err := a.config(cmd)
	if err != nil {
		return err
	}
	if !cfg.NamesCluster() {
		return fmt.Errorf("%w: pass --url hbase+zk://host:2181/hbase or --site hbase-site.xml, or set REMORA_URL or HBASE_CONF_DIR; 'remora dev' starts one to try things on", remora.ErrNoCluster)
	}
	a.started = true
	ctx := cmd.Context()
	if oneDeadline {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, cfg.Timeout)
		defer cancel()
	}
	client, err := dial(ctx, cfg)
	if err != nil {
		return err
	}
	defer client.Close()
	return w(ctx, client)
}

func (a *app) config(cmd *cobra.Command) (remora.Config, error) {
	// An unset shell variable must not send the command to some other cluster.
	for name, value := range map[string]string{"url": a.url, "site": a.site} {
		if cmd.Flags().Changed(name) && strings.TrimSpace(value) == "" {
			return remora.Config{}, fmt.Errorf("--%s is empty", name)
		}
	}
	cfg, err := remora.LoadConfig(a.site, a.url)
	switch {
	case err != nil:
		return cfg, err
	case !cmd.Flags().Changed("timeout"):
	case a.timeout <= 0:
		return cfg, fmt.Errorf("--timeout %v is not above zero", a.timeout)
	default:
		cfg.Timeout = a.timeout
	}
	return cfg, nil
}

// errReaderGone means that whoever read the output has all that they want.
var errReaderGone = errors.New("standard output was closed")

// outputError tells a closed pipe on standard output from one to a server.
func outputError(err error) error {
	if errors.Is(err, syscall.EPIPE) {
		return errReaderGone
	}
	return err
}
