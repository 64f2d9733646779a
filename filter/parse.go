package filter

import (
	"errors"
	"fmt"
	"strings"
)

// A SyntaxError is a fault in an expression of the filter language.
type SyntaxError struct {
	// Position counts bytes from 1.
	Position int
	Err      error
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("filter: position %d: %v", e.Position, e.Err)
}

func (e *SyntaxError) Unwrap() error { return e.Err }

// Parse reads the filter language of HBase's shell and Thrift servers:
//
//	PrefixFilter('u#') AND (ValueFilter(=, 'binary:a') OR SKIP KeyOnlyFilter())
//
// AND binds more tightly than OR. A string holds any bytes between single quotes,
// with a quote doubled and no other escape. Errors are [*SyntaxError].
//
// Beyond HBase's own parser, it takes line breaks as spaces, and every filter and
// comparator of this package, in the form that String gives. It also takes
// [Number], as in NumberFilter('d', 'age', >, 'int:30'), for a byte, short, int,
// long, float or double.
func Parse(text string) (Filter, error) {
	p := &parser{text: text}
	f := p.list(true, 0)
	if p.skipSpace(); p.rest() != "" {
		p.unexpected("AND, OR or the end")
	}
	if _, err := Check(f); err != nil {
		p.fail(0, err) // brackets are not all that nests
	}
	if p.err != nil {
		return nil, p.err
	}
	return f, nil
}

// simple lists the filters that are spelled Name(arguments).
var simple = []Filter{
	RowFilter{}, PrefixFilter{}, InclusiveStopFilter{}, PageFilter{}, RandomRowFilter{}, FuzzyRowFilter{},
	MultiRowRangeFilter{}, SingleColumnValueFilter{}, SingleColumnValueExcludeFilter{},
	KeyOnlyFilter{}, FirstKeyOnlyFilter{}, FirstKeyValueMatchingQualifiersFilter{}, FamilyFilter{},
	QualifierFilter{}, ValueFilter{}, ColumnValueFilter{}, ColumnPrefixFilter{}, MultipleColumnPrefixFilter{},
	ColumnRangeFilter{}, ColumnCountGetFilter{}, ColumnPaginationFilter{}, TimestampsFilter{},
	DependentColumnFilter{}, CustomFilter{},
}

// A parser keeps its first error, and from then on sees the end of the text.
type parser struct {
	text string
	at   int
	err  *SyntaxError
}

const spaces = " \t\r\n"

func (p *parser) rest() string { return p.text[p.at:] }

func (p *parser) skip(set string) { p.at = len(p.text) - len(strings.TrimLeft(p.rest(), set)) }

func (p *parser) skipSpace() { p.skip(spaces) }

// word returns what stands at the present position, up to any punctuation.
func (p *parser) word() string {
	if n := strings.IndexAny(p.rest(), spaces+",()'"); n >= 0 {
		return p.rest()[:n]
	}
	return p.rest()
}

func (p *parser) fail(at int, err error) {
	if p.err == nil && err != nil {
		p.err, p.at = &SyntaxError{Position: at + 1, Err: err}, len(p.text)
	}
}

func (p *parser) unexpected(want string) {
	found := "the end"
	if rest := p.rest(); rest != "" {
		found = fmt.Sprintf("%.40q", rest[:max(len(p.word()), 1)])
	}
	p.fail(p.at, fmt.Errorf("expected %s, found %s", want, found))
}

// accept passes a keyword or a bracket, if it is next.
func (p *parser) accept(token string) bool {
	p.skipSpace()
	found := p.word() == token || len(token) == 1 && strings.HasPrefix(p.rest(), token)
	if found {
		p.at += len(token)
	}
	return found
}

// list reads operands joined by OR or, one level down, by AND.
func (p *parser) list(either bool, depth int) Filter {
	joined := List{Any: either}
	for more := true; more; {
		if either {
			joined.Filters, more = append(joined.Filters, p.list(false, depth)), p.accept("OR")
		} else {
			joined.Filters, more = append(joined.Filters, p.operand(depth)), p.accept("AND")
		}
	}
	if len(joined.Filters) == 1 {
		return joined.Filters[0]
	}
	return joined
}

func (p *parser) operand(depth int) Filter {
	switch {
	case depth > 2*MaxDepth: // String spends a bracket and a keyword on one level
		p.fail(p.at, errTooDeep)
		return nil
	case p.accept("SKIP"):
		return SkipFilter{p.operand(depth + 1)}
	case p.accept("WHILE"):
		return WhileMatchFilter{p.operand(depth + 1)}
	case p.accept("("):
		f := p.list(true, depth+1)
		if !p.accept(")") {
			p.unexpected("AND, OR or )")
		}
		return f
	}
	return p.call()
}

func (p *parser) call() Filter {
	name, start := p.word(), p.at
	spell, err := lookUp(name)
	if name == "" {
		p.unexpected("a filter")
	}
	if p.fail(start, err); p.err != nil {
		return nil
	}
	if p.at += len(name); !p.accept("(") {
		p.unexpected("( after " + name)
	}
	r := &reader{parser: p, name: name, start: p.at}
	f := spell(r)
	if r.more(false) {
		p.fail(p.at, fmt.Errorf("%s has too many arguments", name))
	}
	if !p.accept(")") {
		p.unexpected(")")
	}
	return f
}

func lookUp(name string) (func(*reader) Filter, error) {
	if name == "NumberFilter" {
		return readNumber, nil
	}
	err := fmt.Errorf("%.60q is not a filter", name)
	for _, f := range simple {
		switch known := nameOf(f); {
		case name == known:
			return func(r *reader) Filter { return f.spell(r) }, nil
		case strings.EqualFold(name, known) || strings.EqualFold(name+"Filter", known):
			err = fmt.Errorf("%q is not a filter; it is spelled %s", name, known)
		}
	}
	return nil, err
}

var errOpenString = errors.New("this string has no closing quote")

// quoted reads the string that opens at the present position.
func (p *parser) quoted() string {
	start := p.at
	for {
		n := strings.IndexByte(p.text[p.at+1:], '\'')
		if n < 0 {
			p.fail(start, errOpenString)
			return ""
		}
		if p.at += n + 2; !strings.HasPrefix(p.rest(), "'") {
			return strings.ReplaceAll(p.text[start+1:p.at-1], "''", "'")
		}
	}
}
