package filter

import (
	"strconv"
	"strings"
)

func format(f Filter) string {
	var p printer
	p.print(f, 0)
	return p.String()
}

// A printer writes the filter language.
type printer struct {
	strings.Builder
	// separator goes before the next argument.
	separator string
}

// print brackets every operand that is not a simple filter, because HBase's
// parser goes wrong when two operators wait at one bracket.
func (p *printer) print(f Filter, depth int) {
	operand := func(inner Filter) {
		switch plain(inner).(type) {
		case List, SkipFilter, WhileMatchFilter:
			p.WriteByte('(')
			defer p.WriteByte(')')
		}
		p.print(inner, depth+1)
	}
	if depth > MaxDepth {
		p.WriteString("...")
		return
	}
	switch f := plain(f).(type) {
	case nil:
		p.WriteString("<nil>")
	case List:
		for i, inner := range f.Filters {
			if i > 0 && f.Any {
				p.WriteString(" OR ")
			} else if i > 0 {
				p.WriteString(" AND ")
			}
			operand(inner)
		}
	case SkipFilter:
		p.WriteString("SKIP ")
		operand(f.Filter)
	case WhileMatchFilter:
		p.WriteString("WHILE ")
		operand(f.Filter)
	default:
		p.WriteString(nameOf(f) + "(")
		p.separator = ""
		f.spell(p)
		p.WriteByte(')')
	}
}

func (p *printer) add(argument string) {
	p.WriteString(p.separator)
	p.WriteString(argument)
	p.separator = ", "
}

// Quote returns any bytes as a string of the filter language. Use it for text
// that goes into an expression for Parse.
func Quote(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

func (p *printer) text(s *string)           { p.add(Quote(*s)) }
func (p *printer) flag(b *bool)             { p.add(strconv.FormatBool(*b)) }
func (p *printer) number(n *int64, _ int64) { p.add(strconv.FormatInt(*n, 10)) }
func (p *printer) chance(c *float32)        { p.add(strconv.FormatFloat(float64(*c), 'g', -1, 32)) }

func (p *printer) column(name *string) {
	family, qualifier, _ := strings.Cut(*name, ":")
	p.add(Quote(family))
	p.add(Quote(qualifier))
}

func (p *printer) comparison(op *Op, to *Comparator) {
	p.add(string(*op))
	p.add(Quote(to.String()))
}

func (p *printer) filter(Filter)              {}
func (p *printer) more(has bool) bool         { return has }
func (p *printer) next(_ kind, has bool) bool { return has }
func (p *printer) require(bool, string)       {}
