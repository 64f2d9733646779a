package cli

import (
	"compress/gzip"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
)

func (a *app) exportCommand() *cobra.Command {
	var (
		scan        = hbase.Scan{NoCache: true}
		view        rowView
		form        layout
		allVersions bool
	)
	cmd := &cobra.Command{
		Use:   "export TABLE [FILE]",
		Short: "Save rows in a form that import loads back",
		Long: `Save rows in a form that import loads back, to FILE or to standard output.

A name that ends in .csv, .tsv or .jsonl sets the format, and a further .gz
compresses it. The default is jsonl. FILE appears only once it is complete.`,
		Example: "  remora export users users.jsonl.gz --all-versions",
		Args:    takes,
		RunE: func(cmd *cobra.Command, args []string) error {
			path := append(args, "-")[1]
			name, compress := strings.CutSuffix(strings.ToLower(path), ".gz")
			if !cmd.Flags().Changed("format") {
				if err := a.format.Set(strings.TrimPrefix(filepath.Ext(name), ".")); err != nil || a.format == formatJSON {
					a.format = formatJSONL
				}
			}
			if a.format == formatTable || a.format == formatJSON {
				return fmt.Errorf("export writes jsonl, csv or tsv, and not %s", a.format)
			}
			if allVersions {
				view.versions = math.MaxInt32
			}
			scan.Versions = view.versions
			return a.streaming(cmd, func(ctx context.Context, client *remora.Client) error {
				return a.writeFile(path, compress, func() error {
					return a.printScan(ctx, form.table(client, args[0]), scan, &form, view, inPieces)
				})
			})
		},
	}
	cmd.PreRunE = a.addScanFlags(cmd, &scan, &form)
	view.addFlags(cmd)
	cmd.Flags().BoolVar(&allVersions, "all-versions", false, "save every version, with its timestamp")
	return cmd
}

// maxExportLine is the bytes after which a row goes on in another line. Escaped, that
// and one more cell of the largest size fit in datafile.MaxLine.
const maxExportLine = 1 << 20

// inPieces cuts large rows.
func inPieces(row hbase.Row, yield func(hbase.Row, error) bool) bool {
	for i, size := 0, 0; i < len(row.Cells)-1; i++ {
		const punctuation = 16
		c := &row.Cells[i]
		if size += len(c.Family) + len(c.Qualifier) + len(c.Value) + punctuation; size > maxExportLine {
			if !yield(hbase.Row{Key: row.Key, Cells: row.Cells[:i+1]}, nil) {
				return false
			}
			row.Cells, i, size = row.Cells[i+1:], -1, 0
		}
	}
	return yield(row, nil)
}

// writeFile has write's output go to a path. A regular file is written under another
// name, and takes its own once it is whole.
func (a *app) writeFile(path string, compress bool, write func() error) (err error) {
	if path == "-" {
		return write()
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	name, mode := path+"."+rand.Text()[:6]+".partial", os.FileMode(0o666)
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		name = path
	} else if err == nil {
		mode = info.Mode().Perm()
	}
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, mode)
	if err != nil {
		return err
	}
	defer func() {
		if err == nil && name != path {
			err = f.Sync()
		}
		if err = errors.Join(err, f.Close()); err == nil && name != path {
			err = os.Rename(name, path)
		}
		if err != nil && name != path {
			os.Remove(name)
		}
	}()
	defer func(stdout io.Writer) { a.stdout = stdout }(a.stdout)
	if a.stdout = f; !compress {
		return write()
	}
	zipped, _ := gzip.NewWriterLevel(f, gzip.BestSpeed) // the level is valid
	a.stdout = zipped
	if err := write(); err != nil {
		return err
	}
	return zipped.Close()
}
