package datafile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bytetext"
)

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
