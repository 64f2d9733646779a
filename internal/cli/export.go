package cli

import (
	"compress/gzip"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/datafile"
)

func (a *app) exportCommand() *cobra.Command {
	var (
		scan        = hbase.Scan{NoCache: true}
		view        rowView
		typeList    []string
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
			types, err := datafile.ParseTypes(typeList)
			if a.format == formatTable || a.format == formatJSON {
				err = fmt.Errorf("export writes jsonl, csv or tsv, and not %s", a.format)
			}
			if err != nil {
				return err
			}
			if allVersions {
				view.versions = math.MaxInt32
			}
			scan.Versions = view.versions
			return a.streaming(cmd, func(ctx context.Context, client *remora.Client) error {
				bar := a.startProgress(0)
				defer bar.stop()
				return a.writeFile(path, compress, func() error {
					return a.printRows(forExport(client.Table(args[0]).Scan(ctx, scan), types, bar), view)
				})
			})
		},
	}
	cmd.PreRunE = addScanFlags(cmd, &scan)
	view.addFlags(cmd)
	cmd.Flags().BoolVar(&allVersions, "all-versions", false, "save every version, with its timestamp")
	cmd.Flags().StringArrayVar(&typeList, "type", nil, typeHelp)
	return cmd
}

// maxExportLine is the bytes after which a row goes on in another line. Escaped, that
// and one more cell of the largest size fit in datafile.MaxLine.
const maxExportLine = 1 << 20

// forExport turns typed values into text, and cuts large rows into pieces.
func forExport(rows iter.Seq2[hbase.Row, error], types datafile.Types, bar *progress) iter.Seq2[hbase.Row, error] {
	return func(yield func(hbase.Row, error) bool) {
		for row, err := range rows {
			if err == nil && len(types) > 0 {
				err = decodeRow(&row, types)
			}
			for i, size := 0, 0; i < len(row.Cells)-1 && err == nil; i++ {
				const punctuation = 16
				c := &row.Cells[i]
				if size += len(c.Family) + len(c.Qualifier) + len(c.Value) + punctuation; size > maxExportLine {
					if !yield(hbase.Row{Key: row.Key, Cells: row.Cells[:i+1]}, nil) {
						return
					}
					row.Cells, i, size = row.Cells[i+1:], -1, 0
				}
			}
			if bar.rows.Add(1); !yield(row, err) {
				return
			}
		}
	}
}

func decodeRow(row *hbase.Row, types datafile.Types) (err error) {
	for i, c := range row.Cells {
		if t := types.Of(c.Column()); t != nil {
			text, err := t.Decode(c.Value)
			if row.Cells[i].Value = []byte(text); err != nil {
				return fmt.Errorf("row %.100q, column %.100q: %w", row.Key, c.Column(), err)
			}
		}
	}
	if t, key := types.Of("key"), row.Key; t != nil {
		if row.Key, err = t.Decode([]byte(key)); err != nil {
			return fmt.Errorf("the key %.100q: %w", key, err)
		}
	}
	return nil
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
