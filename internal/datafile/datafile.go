// Package datafile reads the files that "remora import" takes: CSV, TSV and JSON Lines.
// docs/import-export.md describes them.
package datafile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"iter"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/remora-hbase/remora/hbase"
)

// MaxLine is the most bytes in one record. That holds the largest cell, fully escaped.
const MaxLine = 64 << 20

// headSize is how much of a file is searched for its header.
const headSize = 1 << 20

// Options say how a file's fields become cells.
type Options struct {
	// Key names the field that holds the row key. If Types makes the key a composite,
	// it can name a field for each part, as in device+at.
	Key string
	// Family is for fields whose name does not begin with one of Families and a colon.
	Family   string
	Families []string
	Types    Types
	// SkipEmpty writes no cell for an empty field. Raw takes \xNN as it stands.
	SkipEmpty, Raw bool
	// Note is told of what was assumed about the file.
	Note func(string)
}

// A Line is one record of a file. It is valid until the next.
type Line struct {
	Number int
	// Either Put is set, or Err says what is wrong with the line.
	Put *hbase.Mutation
	Err error
}

// Read yields a file's lines, which can be compressed. An error of the sequence itself
// means that no more can be read.
func Read(r io.Reader, opts Options) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		in := bufio.NewReader(r)
		r = in
		if magic, _ := in.Peek(2); string(magic) == "\x1f\x8b" {
			var err error
			if r, err = gzip.NewReader(in); err != nil {
				yield(Line{}, err)
				return
			}
		}
		text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), headSize)
		p := &parser{Options: opts, yield: func(l Line) bool { return yield(l, nil) }}
		if err := p.splitKey(); err != nil {
			yield(Line{}, err)
			return
		}
		// The decoder gives any error again at the next read.
		head, _ := text.Peek(headSize)
		if bytes.Contains(head, []byte("\r")) && !bytes.Contains(head, []byte("\n")) {
			text = bufio.NewReaderSize(carriageReturns{text}, headSize)
			head, _ = text.Peek(headSize)
		}
		read := p.readTable
		if bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) || !p.hasHeader(head) && jsonLine.Match(head) {
			read = p.readJSON
		}
		if err := read(text, head); err != nil {
			yield(Line{}, err)
		}
	}
}

var jsonLine = regexp.MustCompile(`(?m)^[ \t]*(\{"|\[\s*\{)`)

// carriageReturns reads a file whose lines end as a Macintosh spreadsheet ends them.
type carriageReturns struct{ io.Reader }

func (c carriageReturns) Read(b []byte) (int, error) {
	n, err := c.Reader.Read(b)
	return copy(b, bytes.ReplaceAll(b[:n], []byte("\r"), []byte("\n"))), err
}

// A tether fails a read that has gone on too long since the last record.
type tether struct {
	io.Reader
	taken int
}

var errTooLong = fmt.Errorf("a record is past the limit of %d MiB", MaxLine>>20)

func (t *tether) Read(b []byte) (int, error) {
	if t.taken > MaxLine {
		return 0, errTooLong
	}
	n, err := t.Reader.Read(b)
	t.taken += n
	return n, err
}
