package filter

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
)

// arguments is one pass over a filter's arguments. The parser fills them in; the
// printer and the checker only look.
type arguments interface {
	text(*string)
	flag(*bool)
	// number is from zero up to most.
	number(n *int64, most int64)
	chance(*float32)
	// column is "family:qualifier", which the language spells as two strings.
	column(*string)
	comparison(*Op, *Comparator)
	filter(Filter)

	// more reports whether optional arguments follow, and next whether one of a
	// kind does. A pass over a whole filter answers as has says.
	more(has bool) bool
	next(k kind, has bool) bool
	require(ok bool, why string)
}

// A kind is the shape of an argument.
type kind int

const (
	quoted kind = iota
	boolean
	bare
)

const maxLong = math.MaxInt64

func count(a arguments, n *int) {
	wide := int64(*n)
	a.number(&wide, math.MaxInt32)
	*n = int(wide)
}

// negated is for a field whose zero value is the language's true.
func negated(a arguments, b *bool) {
	*b = !*b
	a.flag(b)
	*b = !*b
}

// repeated spells a list to its end. It never writes to the caller's list.
func repeated[T string | int64 | FuzzyKey | RowRange](a arguments, list []T, spell func(*T)) []T {
	for i := 0; a.more(i < len(list)); i++ {
		var item T
		if i < len(list) {
			item = list[i]
		}
		if spell(&item); i == len(list) {
			list = append(list, item)
		}
	}
	return list
}

// plain returns f as a value, since a pointer to a filter is a Filter too. It
// returns nil for a nil pointer.
func plain(f Filter) Filter {
	if v := reflect.ValueOf(f); v.Kind() == reflect.Pointer && v.IsNil() {
		return nil
	} else if v.Kind() == reflect.Pointer {
		return v.Elem().Interface().(Filter)
	}
	return f
}

func nameOf(f Filter) string { return reflect.TypeOf(f).Name() }

// Check refuses a filter that no server could run, and otherwise returns the
// columns that it judges rows by. Every call that takes a filter checks it.
func Check(f Filter) (columns []string, err error) {
	var c checker
	c.filter(f)
	return c.columns, c.err
}

// A checker keeps the first fault that it is shown.
type checker struct {
	testsKeys bool
	name      string
	depth     int
	columns   []string
	err       error
}

func (c *checker) fail(err error) {
	if c.err == nil && err != nil {
		if c.err = err; c.name != "" {
			c.err = fmt.Errorf("%s: %w", c.name, err)
		}
	}
}

func (c *checker) require(ok bool, why string) {
	if !ok {
		c.fail(errors.New(why))
	}
}

func (c *checker) text(*string)               {}
func (c *checker) flag(*bool)                 {}
func (c *checker) more(has bool) bool         { return has }
func (c *checker) next(_ kind, has bool) bool { return has }

func (c *checker) number(n *int64, most int64) {
	if *n < 0 || *n > most {
		c.fail(fmt.Errorf("%d is not between 0 and %d", *n, most))
	}
}

func (c *checker) chance(p *float32) { c.require(0 <= *p && *p <= 1, "a chance is between 0 and 1") }

func (c *checker) column(name *string) {
	if strings.IndexByte(*name, ':') < 1 {
		c.fail(fmt.Errorf("column %.100q is not family:qualifier", *name))
	}
	c.columns = append(c.columns, *name)
}

func (c *checker) comparison(op *Op, to *Comparator) { c.fail(to.check(*op)) }

func (c *checker) filter(f Filter) {
	switch f = plain(f); {
	case f == nil:
		c.fail(errors.New("a filter is nil"))
	case c.depth > MaxDepth:
		c.fail(errTooDeep)
	case c.err == nil:
		switch f.(type) {
		case RowFilter, PrefixFilter, InclusiveStopFilter, FuzzyRowFilter, MultiRowRangeFilter:
			c.testsKeys = true
		}
		outer := c.name
		c.name, c.depth = nameOf(f), c.depth+1
		f.spell(c)
		c.name, c.depth = outer, c.depth-1
	}
}

// TestsKeys reports whether a valid filter, or any inside it, judges rows by their keys.
func TestsKeys(f Filter) bool {
	if f == nil {
		return false
	}
	c := new(checker)
	c.filter(f)
	return c.testsKeys
}

var errTooDeep = fmt.Errorf("filters are nested more than %d deep", MaxDepth)
