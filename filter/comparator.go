package filter

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/remora-hbase/remora/jbytes"
)

// An Op is a comparison, with what is stored on its left: Less passes stored
// values that are below the given one.
type Op string

// The comparisons.
const (
	Less           Op = "<"
	LessOrEqual    Op = "<="
	Equal          Op = "="
	NotEqual       Op = "!="
	GreaterOrEqual Op = ">="
	Greater        Op = ">"
)

// Holds reports whether op accepts an order, as cmp.Compare(stored, given) gives it.
func (op Op) Holds(order int) bool {
	switch {
	case order < 0:
		return op == Less || op == LessOrEqual || op == NotEqual
	case order > 0:
		return op == Greater || op == GreaterOrEqual || op == NotEqual
	}
	return op == Equal || op == LessOrEqual || op == GreaterOrEqual
}

// Valid reports whether op is one of the six.
func (op Op) Valid() bool { return op.Holds(-1) || op.Holds(0) || op.Holds(1) }

// A ComparatorType is a way to compare, under its name in the filter language.
type ComparatorType string

// The types that HBase's own parser knows.
const (
	// TypeBinary compares bytes as unsigned, so a negative number is above a
	// positive one. See Number.
	TypeBinary ComparatorType = "binary"
	// TypeBinaryPrefix compares only as many bytes as Value has.
	TypeBinaryPrefix ComparatorType = "binaryprefix"
	// TypeRegex finds a Java regular expression anywhere in UTF-8 text. Its dot
	// matches line ends too.
	TypeRegex       ComparatorType = "regexstring"
	TypeRegexNoCase ComparatorType = "regexstringnocase"
	// TypeSubstring finds Value in UTF-8 text, ignoring case.
	TypeSubstring ComparatorType = "substring"
)

// The types that only Remora's parser knows.
const (
	// TypeRegexBytes is TypeRegex with each stored byte read as one character.
	TypeRegexBytes ComparatorType = "regexbytes"
	// TypeLong and TypeDecimal compare as a Java long or BigDecimal. Value is the
	// number in decimal. The server fails on, or misreads, any other cell.
	TypeLong    ComparatorType = "long"
	TypeDecimal ComparatorType = "bigdecimal"
	// TypeNull is equal to nothing that is stored.
	TypeNull ComparatorType = "null"
	// The bit types are equal to a value of the same length as Value, if
	// combining the two leaves any bit set.
	TypeBitAnd ComparatorType = "bitand"
	TypeBitOr  ComparatorType = "bitor"
	TypeBitXor ComparatorType = "bitxor"
	// TypeComponent compares the bytes at Offset, which must all exist. Its text is
	// 'binarycomponent:OFFSET:VALUE'. It needs HBase 2.3.
	TypeComponent ComparatorType = "binarycomponent"
)

// A Comparator is what a key, name or value is compared with.
type Comparator struct {
	Type   ComparatorType
	Value  string
	Offset int
}

// Binary compares with a value, byte by byte.
func Binary[T string | []byte](value T) Comparator {
	return Comparator{Type: TypeBinary, Value: string(value)}
}

// BinaryPrefix compares the start of what is stored with a prefix.
func BinaryPrefix[T string | []byte](prefix T) Comparator {
	return Comparator{Type: TypeBinaryPrefix, Value: string(prefix)}
}

// Regex is equal to text in which a Java regular expression is found.
func Regex(pattern string) Comparator { return Comparator{Type: TypeRegex, Value: pattern} }

// Substring is equal to text that holds s, in any case.
func Substring(s string) Comparator { return Comparator{Type: TypeSubstring, Value: s} }

// String returns the comparator as it stands between quotes in the language.
func (c Comparator) String() string {
	if c.Type == TypeComponent {
		return fmt.Sprintf("%s:%d:%s", c.Type, c.Offset, c.Value)
	}
	return string(c.Type) + ":" + c.Value
}

func parseComparator(text string) (Comparator, error) {
	name, value, found := strings.Cut(text, ":")
	c := Comparator{Type: ComparatorType(name), Value: value}
	if !found {
		return c, fmt.Errorf("comparator %.40q has no type, such as 'binary:' before it", text)
	}
	if c.Type == TypeComponent {
		offset, value, found := strings.Cut(value, ":")
		n, err := strconv.Atoi(offset)
		if c.Offset, c.Value = n, value; err != nil || !found {
			return c, errors.New("the comparator is not binarycomponent:OFFSET:VALUE")
		}
	}
	return c, nil
}

func (c Comparator) check(op Op) (err error) {
	ordered := true
	switch c.Type {
	case TypeBinary, TypeBinaryPrefix:
	case TypeComponent:
		if c.Value == "" || c.Offset < 0 || c.Offset > math.MaxInt32 {
			err = errors.New("a binarycomponent needs a value, and an offset that is not negative")
		}
	case TypeLong:
		if _, err = strconv.ParseInt(c.Value, 10, 64); err != nil {
			err = fmt.Errorf("%.40q is not a long", c.Value)
		}
	case TypeDecimal:
		_, err = jbytes.ParseDecimal(c.Value)
	case TypeRegex, TypeRegexNoCase, TypeRegexBytes, TypeSubstring:
		if ordered = false; !utf8.ValidString(c.Value) {
			err = fmt.Errorf("the text of a %s is not UTF-8", c.Type)
		}
	case TypeNull, TypeBitAnd, TypeBitOr, TypeBitXor:
		ordered = false
	default:
		err = fmt.Errorf("%.40q is not a comparator type, such as binary, binaryprefix, regexstring or substring", c.Type)
	}
	switch {
	case !op.Valid():
		return fmt.Errorf("%.40q is not one of < <= = != >= >", op)
	case err == nil && !ordered && op != Equal && op != NotEqual:
		return fmt.Errorf("%s can only be used with = and !=", c.Type)
	}
	return err
}
