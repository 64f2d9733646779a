// Package datafile reads the files that "remora import" takes: CSV, TSV and JSON Lines.
// docs/import-export.md describes them.
package datafile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bytetext"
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

type parser struct {
	Options
	yield func(Line) bool

	// moreKeys names the fields of a composite key, after the first, which is Key.
	moreKeys []string

	put    hbase.Mutation
	values []byte
	noted  bool
}

// begin starts a line's put.
func (p *parser) begin() {
	p.put, p.values = hbase.Mutation{Kind: hbase.KindPut, Edits: p.put.Edits[:0]}, p.values[:0]
}

// end yields a line, and reports whether to go on.
func (p *parser) end(number int, err error) bool {
	switch {
	case err != nil:
	case p.put.Key == "":
		err = fmt.Errorf("its %s is empty or missing", p.Key)
	case len(p.put.Edits) == 0:
		err = errors.New("it has a key but no values")
	default:
		return p.yield(Line{Number: number, Put: &p.put})
	}
	return p.yield(Line{Number: number, Err: err})
}

// bytesOf returns what a field's text stands for.
func (p *parser) bytesOf(text string) (string, error) {
	switch {
	case p.Raw:
		return text, nil
	case !utf8.ValidString(text):
		return "", errors.New("it is not UTF-8; save the file as UTF-8, or pass --raw to store its bytes as they are")
	case !strings.Contains(text, `\x`):
		return text, nil
	}
	parsed, err := bytetext.Parse(text)
	if err != nil {
		err = fmt.Errorf("%w, or pass --raw", err)
	}
	return parsed, err
}

func (p *parser) splitKey() error {
	t := p.Types["key"]
	if t == nil || t.parts == nil || p.Key == "key" {
		return nil
	}
	names := strings.Split(p.Key, "+")
	if len(names) != len(t.parts) {
		return fmt.Errorf("a key of type %s needs %d fields, as in --key device+time, and not %q", t.name, len(t.parts), p.Key)
	}
	p.Key, p.moreKeys, t.used = names[0], names[1:], true
	return nil
}

// setKey takes the text of Key, and then of each of moreKeys.
func (p *parser) setKey(text string, more ...string) error {
	if len(more) > 0 {
		return p.setKeyParts(append([]string{text}, more...))
	}
	key, err := p.bytesOf(text)
	if t := p.Types.Of(p.Key); err == nil && t != nil && key != "" {
		var encoded []byte
		encoded, err = t.Encode(key)
		key = string(encoded)
	}
	if p.put.Key = key; err != nil {
		return fmt.Errorf("%s: %w", p.Key, err)
	}
	return nil
}

func (p *parser) setKeyParts(texts []string) (err error) {
	for i, name := range append([]string{p.Key}, p.moreKeys...) {
		if texts[i], err = p.bytesOf(texts[i]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		} else if texts[i] == "" {
			return fmt.Errorf("its %s is empty or missing", name)
		}
	}
	key, err := p.Types["key"].encodeParts(texts)
	p.put.Key = string(key)
	return err
}

// A column is where a field's values go.
type column struct {
	name string
	typ  *Type
}

func (p *parser) column(field string) (column, error) {
	name, err := p.bytesOf(field)
	if family, _, named := strings.Cut(name, ":"); err == nil && (!named || !slices.Contains(p.Families, family)) {
		if name = p.Family + ":" + name; p.Family == "" {
			err = fmt.Errorf("it does not begin with a family of the table (%s) and a colon; pass --family", strings.Join(p.Families, ", "))
		}
	}
	if err != nil {
		return column{}, fmt.Errorf("column %.100q: %w", field, err)
	}
	return column{name, p.Types.Of(name)}, nil
}

func (p *parser) add(c column, stamp hbase.Timestamp, text string) error {
	if text == "" && (p.SkipEmpty || c.typ != nil) {
		return nil
	}
	value, err := p.bytesOf(text)
	e := hbase.Edit{Column: c.name, Timestamp: stamp}
	if err == nil && c.typ != nil {
		e.Value, err = c.typ.Encode(value)
	} else {
		p.values = append(p.values, value...)
		e.Value = p.values[len(p.values)-len(value):]
	}
	if p.put.Edits = append(p.put.Edits, e); err != nil {
		return fmt.Errorf("%.100s: %w", c.name, err)
	}
	return nil
}

// foldsCase reports whether names are to be read in lower case. They are if the key's
// was asked for so, and the file spells it otherwise.
func (p *parser) foldsCase(spelling string) bool {
	folds := spelling != p.Key && p.Key == strings.ToLower(p.Key)
	if folds && !p.noted {
		p.noted = true
		p.Note(fmt.Sprintf("the file spells %q as %q, so all its names are read in lower case; pass --key %s to keep them", p.Key, spelling, spelling))
	}
	return folds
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
