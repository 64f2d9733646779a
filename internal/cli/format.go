package cli

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/remora-hbase/remora/internal/bytetext"
)

// A format is a value of --format.
type format string

const (
	formatTable format = "table"
	formatJSON  format = "json"
	formatJSONL format = "jsonl"
	formatCSV   format = "csv"
	formatTSV   format = "tsv"
)

func (f *format) Type() string   { return "format" }
func (f *format) String() string { return string(*f) }

func (f *format) Set(name string) error {
	*f = format(strings.ToLower(name))
	if !slices.Contains([]format{formatTable, formatJSON, formatJSONL, formatCSV, formatTSV}, *f) {
		return errors.New("it is not table, json, jsonl, csv or tsv")
	}
	return nil
}

// A printer streams records, as a table or CSV, or values, as JSON. Write errors
// stick in its buffer, so only err and finish report them.
type printer struct {
	format format
	out    *bufio.Writer
	count  int

	header []string
	csv    *csv.Writer
	table  *table
}

func (a *app) newPrinter(header ...string) *printer {
	a.waiting.stop()
	p := &printer{format: a.format, out: bufio.NewWriterSize(a.stdout, 64<<10), header: header}
	if p.format == formatCSV || p.format == formatTSV {
		if p.csv = csv.NewWriter(p.out); p.format == formatTSV {
			p.format, p.csv.Comma = formatCSV, '\t'
		}
	} else {
		p.table = &table{out: p.out, screen: screenOf(a.stdout)}
	}
	return p
}

func (p *printer) isJSON() bool { return p.format == formatJSON || p.format == formatJSONL }

// record prints one line of a table or of CSV. It may alter fields.
func (p *printer) record(fields ...string) {
	if p.count++; p.count == 1 {
		p.printHeader()
	}
	if p.format == formatCSV {
		for i, field := range fields {
			fields[i] = bytetext.ForSpreadsheet(field)
		}
		_ = p.csv.Write(fields)
		return
	}
	p.table.add(plain, fields)
}

func (p *printer) printHeader() {
	if p.format == formatCSV {
		_ = p.csv.Write(p.header)
	} else if len(p.header) > 1 { // a plain list has none, so that it can be piped
		p.table.add(bold, strings.Split(strings.ToUpper(strings.Join(p.header, "\t")), "\t"))
	}
}

// value prints one element of a JSON array, or one line of JSON Lines.
func (p *printer) value(encoded []byte) {
	switch p.count++; {
	case p.format == formatJSONL:
		encoded = append(encoded, '\n')
	case p.count == 1:
		_, _ = p.out.WriteString("[\n")
	default:
		_, _ = p.out.WriteString(",\n")
	}
	_, _ = p.out.Write(encoded)
}

func (p *printer) err() error {
	_, err := p.out.Write(nil)
	return outputError(err)
}

// finish ends the output. After a failure a JSON array is left open, so that it
// cannot be taken for complete.
func (p *printer) finish(failure error) error {
	switch {
	case failure != nil:
	case p.format == formatCSV && p.count == 0:
		p.printHeader()
	case p.format != formatJSON:
	case p.count == 0:
		_, _ = p.out.WriteString("[]\n")
	default:
		_, _ = p.out.WriteString("\n]\n")
	}
	return cmp.Or(failure, p.flush())
}

// flush sends on whatever is held.
func (p *printer) flush() error {
	if p.format == formatCSV {
		p.csv.Flush()
	} else {
		p.table.flush()
	}
	return outputError(p.out.Flush())
}

// printNumber prints a number alone, in every format.
func (a *app) printNumber(n int64) error {
	a.waiting.stop()
	_, err := fmt.Fprintln(a.stdout, n)
	return outputError(err)
}

// printNames prints a list of names under one heading.
func (a *app) printNames(heading string, names []string) error {
	p := a.newPrinter(heading)
	for _, name := range names {
		if name = bytetext.Escape(name); p.isJSON() {
			encoded, _ := json.Marshal(name) // a string always encodes
			p.value(encoded)
		} else {
			p.record(name)
		}
	}
	return p.finish(nil)
}

// newSinglePrinter is newPrinter for output that is one value and not a list.
func (a *app) newSinglePrinter(header ...string) *printer {
	p := a.newPrinter(header...)
	if p.format == formatJSON {
		p.format = formatJSONL
	}
	return p
}

func byteSize[T int | int64](n T) string {
	size, unit := float64(n), 0
	for ; size >= 1024 && unit < 4; unit++ {
		size /= 1024
	}
	return fmt.Sprintf("%.4g %s", size, [...]string{"B", "KiB", "MiB", "GiB", "TiB"}[unit])
}
