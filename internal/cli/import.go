package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/datafile"
	"github.com/remora-hbase/remora/writer"
)

func (a *app) importCommand() *cobra.Command {
	var (
		opts   datafile.Options
		form   layout
		buffer writer.Config
	)
	cmd := &cobra.Command{
		Use:   "import TABLE FILE",
		Short: "Load CSV, TSV or JSON Lines into a table",
		Long: `Load CSV, TSV or JSON Lines into a table. FILE can be compressed with gzip, and
- is standard input. What export wrote needs no flags.

Each bad line is reported, and the rest are loaded. For a repeated key the later
line wins. An import that was interrupted can be run again.`,
		Example: "  remora import users users.csv --key id --family d --type age=int\n" +
			"  remora import readings day.csv --salt 8 --key device+at --type key=text+reverse-time,celsius=double",
		Args: takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			if opts.Types = form.types; args[1] == "-" && a.session != nil {
				return errors.New("in the shell, standard input holds the commands; name a FILE")
			}
			return a.streaming(cmd, func(ctx context.Context, client *remora.Client) error {
				in, size := cmd.InOrStdin(), int64(0)
				if args[1] != "-" {
					f, err := os.Open(args[1])
					if err != nil {
						return err
					}
					defer f.Close()
					if info, err := f.Stat(); err == nil {
						size = info.Size()
					}
					in = f
				}
				bar := a.startProgress(size)
				defer bar.stop()
				return load(ctx, client, args[0], bar.counting(in), opts, &form, buffer, bar)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Key, "key", "key", "the `COLUMN` that holds the row key, or A+B for the parts of a composite one")
	flags.StringVar(&opts.Family, "family", "", "the `FAMILY` of columns that name none (default: the table's only one)")
	form.addFlags(cmd)
	flags.BoolVar(&opts.SkipEmpty, "skip-empty", false, "write no cell for an empty field")
	flags.BoolVar(&opts.Raw, "raw", false, `store each field's bytes as they are, without reading \xNN`)
	addSkewFlag(cmd, &buffer)
	return cmd
}

func load(ctx context.Context, client *remora.Client, table string, in io.Reader, opts datafile.Options, form *layout, buffer writer.Config, bar *progress) error {
	schema, err := admin.New(client).DescribeTable(ctx, table)
	if err != nil {
		return err
	}
	opts.Families = familyNames(schema)
	if opts.Note = bar.say; len(opts.Families) == 1 {
		opts.Family = cmp.Or(opts.Family, opts.Families[0])
	}
	if opts.Family != "" && !slices.Contains(opts.Families, opts.Family) {
		return fmt.Errorf("%w: %s has %s, and not %q%s", hbase.ErrFamilyNotFound, table, strings.Join(opts.Families, ", "), opts.Family,
			didYouMean(opts.Family, opts.Families))
	}

	var bad atomic.Int64
	refuse := func(line int64, why error) {
		bad.Add(1)
		bar.say(fmt.Sprintf("line %d: %v", line, why))
	}
	// The file is the journal: whatever is lost is reported, and can be loaded again.
	buffer.MemoryOnly, buffer.OnFailure = true, func(f writer.Failure) {
		if e, ok := errors.AsType[*hbase.OpError](f.Err); !ok || e.Op != "close" {
			refuse(f.Tag, f.Err)
		}
	}
	w, err := writer.Open(ctx, client, table, buffer)
	if err != nil {
		return err
	}
	var stopped error
	for line, err := range datafile.Read(in, opts) {
		if err == nil && line.Err == nil {
			line.Put.Key = form.stored(line.Put.Key)
			err = w.AddTagged(ctx, line.Put, int64(line.Number))
			if errors.Is(err, hbase.ErrInvalid) || errors.Is(err, hbase.ErrTooLarge) {
				line.Err, err = err, nil
			}
		}
		if stopped = cmp.Or(err, ctx.Err()); stopped != nil {
			break
		} else if line.Err != nil {
			refuse(int64(line.Number), line.Err)
		}
		bar.rows.Add(1)
	}
	if errors.Is(stopped, writer.ErrFull) { // the cluster has had its time
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		cancel()
	}
	// Lines that failed have been reported. Only a Cause means that others were given up.
	if e, ok := errors.AsType[*writer.Error](w.Close(ctx)); ok {
		stopped = cmp.Or(stopped, e.Cause)
	}
	loaded := w.Stats().Written
	switch bar.stop(); {
	case stopped != nil:
		return fmt.Errorf("the import stopped after %d lines were loaded, and can be run again: %s", loaded, stopped.Error())
	case bad.Load() > 0:
		return fmt.Errorf("%d lines were loaded, and %d were not", loaded, bad.Load())
	}
	bar.say(fmt.Sprintf("%d lines were loaded", loaded))
	return nil
}
