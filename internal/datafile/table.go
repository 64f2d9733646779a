package datafile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/remora-hbase/remora/hbase"
)

// A header is the line of a table that names its fields.
type header struct {
	// number counts from 1, and offset is where the line begins.
	number, offset int
	separator      rune
	fields         []string
	key            int
	// spaced means that a space follows each separator.
	spaced bool
}

// maxTitle is how many lines that are not blank can stand above the header.
const maxTitle = 20

func blank(line []byte) bool { return len(bytes.Trim(line, ",;|\t \"\r\n")) == 0 }

// indexOf finds a name as it is spelt, or else in any case.
func indexOf(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// findHeader looks for the first line that has the key among several fields.
func (p *parser) findHeader(head []byte) (h header, found bool) {
	title := 0
	for line := range bytes.Lines(head) {
		h.number++
		for _, h.separator = range ",\t;|" {
			r := csv.NewReader(bytes.NewReader(line))
			r.Comma, r.TrimLeadingSpace = h.separator, h.separator != '\t'
			h.fields, _ = r.Read() // a line that is not CSV is no header
			named := 0
			for i, field := range h.fields {
				h.fields[i] = strings.TrimSpace(field)
				named += min(len(h.fields[i]), 1)
			}
			if h.key = indexOf(h.fields, p.Key); h.key >= 0 && named > 1 {
				h.spaced = h.separator != '\t' && bytes.Count(line, []byte{byte(h.separator), ' '}) >= named-1
				return h, true
			}
		}
		if h.offset += len(line); !blank(line) {
			if title++; title > maxTitle {
				break
			}
		}
	}
	return h, false
}

func (p *parser) hasHeader(head []byte) bool {
	_, found := p.findHeader(head)
	return found
}

func (p *parser) readTable(text *bufio.Reader, head []byte) error {
	h, found := p.findHeader(head)
	if !found {
		return p.noHeader(text, head)
	}
	if title := head[:h.offset]; !blank(title) {
		p.Note(fmt.Sprintf("the header is line %d, so what is above it is skipped: %.100q", h.number, bytes.TrimSpace(title)))
	}
	convert, err := p.converter(h)
	if err != nil {
		return fmt.Errorf("line %d: %w", h.number, err)
	}
	_, _ = text.Discard(h.offset) // it has been peeked
	in := &tether{Reader: text}
	r := csv.NewReader(in)
	r.Comma, r.TrimLeadingSpace, r.FieldsPerRecord, r.ReuseRecord = h.separator, h.spaced, -1, true
	r.LazyQuotes = h.separator == '\t' // most TSV is written with no regard for quotes
	_, _ = r.Read()                    // the header
	for number := h.number; ; in.taken = 0 {
		fields, err := r.Read()
		bad, isBad := errors.AsType[*csv.ParseError](err)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case in.taken > MaxLine:
			return fmt.Errorf("after line %d: %w; is a quote left open?", number, errTooLong)
		case isBad:
			if number, err = h.number-1+bad.StartLine, bad.Err; bad.Line > bad.StartLine {
				err = fmt.Errorf("%w, in a record that runs on to line %d", err, h.number-1+bad.Line)
			}
		case err != nil:
			return fmt.Errorf("after line %d: %w", number, err)
		case !slices.ContainsFunc(fields, func(field string) bool { return strings.TrimSpace(field) != "" }):
			continue
		default:
			line, _ := r.FieldPos(0)
			p.begin()
			if number, err = h.number-1+line, h.check(fields); err == nil {
				err = convert(fields)
			}
		}
		if !p.end(number, err) {
			return nil
		}
	}
}

func (p *parser) noHeader(text *bufio.Reader, head []byte) error {
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	if _, err := text.Peek(len(head) + 1); err != nil && err != io.EOF && !errors.Is(err, bufio.ErrBufferFull) {
		return err
	} else if len(first) == 0 {
		return errors.New("the file is empty")
	}
	return fmt.Errorf("no header names the key %q and another column, between commas, tabs, semicolons or bars (the file begins %.100q); pass --key", p.Key, first)
}

// check fails a record that does not have the header's shape.
func (h header) check(fields []string) error {
	for i, field := range fields {
		if field != "" && (i >= len(h.fields) || h.fields[i] == "") {
			return fmt.Errorf("field %d, %.40q, has no name in the header", i+1, field)
		} else if h.separator == '\t' && strings.Contains(field, "\n") && strings.Contains(field, "\t") {
			return fmt.Errorf("field %d opens a quote that takes in the lines after it", i+1)
		}
	}
	switch {
	case slices.ContainsFunc(h.fields[min(len(fields), len(h.fields)):], func(name string) bool { return name != "" }):
		return fmt.Errorf("it has %d fields, and the header has %d", len(fields), len(h.fields))
	case slices.Equal(fields, h.fields):
		return errors.New("it repeats the header")
	}
	return nil
}

// converter returns what turns a record into the put.
func (p *parser) converter(h header) (func(fields []string) error, error) {
	names := slices.Clone(h.fields)
	for i := 0; i < len(names) && p.foldsCase(h.fields[h.key]); i++ {
		names[i] = strings.ToLower(names[i])
	}
	named := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	if sorted := strings.Join(slices.Sorted(slices.Values(named)), ","); p.Key == "key" && (sorted == "column,key,value" || sorted == "column,key,timestamp,value") {
		return p.cellConverter(names), nil
	}

	p.Types.Of(p.Key) // which counts as a use
	moreKeys, more := make([]int, len(p.moreKeys)), make([]string, len(p.moreKeys))
	for i, name := range p.moreKeys {
		if moreKeys[i] = indexOf(h.fields, name); moreKeys[i] < 0 {
			return nil, fmt.Errorf("the header does not name %q, which is part of the key", name)
		}
	}
	columns, seen := make([]column, len(names)), map[string]bool{}
	for i, name := range names {
		if name == "" || i == h.key || slices.Contains(moreKeys, i) {
			continue
		}
		c, err := p.column(name)
		if err == nil && (seen[c.name] || name == names[h.key]) {
			err = fmt.Errorf("the header names %.100q twice", name)
		}
		if columns[i], seen[c.name] = c, true; err != nil {
			return nil, err
		}
	}
	return func(fields []string) error {
		for i, field := range moreKeys {
			more[i] = fields[field]
		}
		err := p.setKey(fields[h.key], more...)
		for i, c := range columns {
			if c.name != "" && err == nil {
				err = p.add(c, hbase.Timestamp{}, fields[i])
			}
		}
		return err
	}, p.Types.checkUsed()
}

// cellConverter is for the form that export writes, with a line for each cell.
func (p *parser) cellConverter(names []string) func([]string) error {
	key, name, value, timestamp := slices.Index(names, "key"), slices.Index(names, "column"), slices.Index(names, "value"), slices.Index(names, "timestamp")
	return func(fields []string) error {
		var stamp hbase.Timestamp
		c, err := p.column(fields[name])
		if err == nil && timestamp >= 0 {
			stamp, err = parseStamp(fields[timestamp])
		}
		if err = cmp.Or(err, p.setKey(fields[key])); err != nil {
			return err
		}
		return p.add(c, stamp, fields[value])
	}
}

func parseStamp(text string) (hbase.Timestamp, error) {
	millis, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil {
		return hbase.Timestamp{}, fmt.Errorf("timestamp %.40q is not a whole number of milliseconds", text)
	}
	return hbase.At(millis), nil
}
