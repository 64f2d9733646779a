package filter

import (
	"fmt"
	"strconv"
	"strings"
)

// A reader fills in one filter's arguments from the text, and checks each while
// its position is known.
type reader struct {
	*parser
	name string
	// start is where the latest argument began.
	start int
}

func (r *reader) more(bool) bool {
	r.skip(spaces + ",")
	return r.rest() != "" && r.rest()[0] != ')'
}

func (r *reader) next(k kind, _ bool) bool {
	switch {
	case !r.more(false):
		return false
	case r.rest()[0] == '\'':
		return k == quoted
	case strings.EqualFold(r.word(), "true") || strings.EqualFold(r.word(), "false"):
		return k == boolean
	}
	return k == bare && r.word() != ""
}

// take reads an argument of a kind, or fails for want of it.
func (r *reader) take(k kind, want string) string {
	ok := r.next(k, false)
	switch r.start = r.at; {
	case !ok:
		r.unexpected(want + " for " + r.name)
		return ""
	case k == quoted:
		return r.quoted()
	}
	word := r.word()
	r.at += len(word)
	return word
}

// check blames the latest argument for what a checker finds.
func (r *reader) check(look func(*checker)) {
	c := checker{name: r.name}
	look(&c)
	r.fail(r.start, c.err)
}

func (r *reader) refuse(err error) { r.check(func(c *checker) { c.fail(err) }) }

func (r *reader) require(ok bool, why string) { r.check(func(c *checker) { c.require(ok, why) }) }

func (r *reader) text(s *string) { *s = r.take(quoted, "a string in single quotes") }

func (r *reader) flag(b *bool) { *b = strings.EqualFold(r.take(boolean, "true or false"), "true") }

func (r *reader) number(n *int64, most int64) {
	word := r.take(bare, "a number")
	var err error
	if *n, err = strconv.ParseInt(word, 10, 64); err != nil {
		r.refuse(fmt.Errorf("%.40q is not a whole number up to %d", word, most))
	}
	r.check(func(c *checker) { c.number(n, most) })
}

func (r *reader) chance(p *float32) {
	word := r.take(bare, "a number")
	chance, err := strconv.ParseFloat(word, 32)
	if *p = float32(chance); err != nil {
		r.refuse(fmt.Errorf("%.40q is not a number", word))
	}
	r.check(func(c *checker) { c.chance(p) })
}

func (r *reader) column(name *string) {
	family := r.take(quoted, "a family in single quotes")
	r.require(family != "" && !strings.Contains(family, ":"), "give the family and the qualifier as two strings")
	*name = family + ":" + r.take(quoted, "a qualifier in single quotes")
}

func (r *reader) op() Op {
	op := Op(r.take(bare, "one of < <= = != >= >"))
	r.refuse(Binary("").check(op))
	return op
}

func (r *reader) comparison(op *Op, to *Comparator) {
	*op = r.op()
	var err error
	*to, err = parseComparator(r.take(quoted, "a comparator such as 'binary:abc'"))
	r.refuse(err)
	r.refuse(to.check(*op))
}

func (r *reader) filter(Filter) {}

func readNumber(r *reader) Filter {
	var column string
	r.column(&column)
	op := r.op()
	typ, text, _ := strings.Cut(r.take(quoted, "a number such as 'int:30'"), ":")
	bits := map[string]int{"byte": 8, "short": 16, "int": 32, "long": 64, "float": 32, "double": 64}[typ]
	whole, err := strconv.ParseInt(text, 10, bits)
	var floating float64
	if typ == "float" || typ == "double" {
		floating, err = strconv.ParseFloat(text, bits)
	}
	switch {
	case bits == 0:
		r.refuse(fmt.Errorf("%.40q is not byte, short, int, long, float or double", typ))
	case err != nil:
		r.refuse(fmt.Errorf("%.40q is not a Java %s", text, typ))
	case typ == "float":
		return Number(column, op, float32(floating))
	case typ == "double":
		return Number(column, op, floating)
	}
	return integer(column, op, whole, max(bits, 8))
}
