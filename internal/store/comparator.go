package store

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/jbytes"
)

// Holds reports whether a comparison accepts an order, as cmp.Compare gives it.
func Holds(op pb.CompareType, order int) bool {
	return map[pb.CompareType]bool{
		pb.CompareType_LESS: order < 0, pb.CompareType_LESS_OR_EQUAL: order <= 0,
		pb.CompareType_EQUAL: order == 0, pb.CompareType_NOT_EQUAL: order != 0,
		pb.CompareType_GREATER_OR_EQUAL: order >= 0, pb.CompareType_GREATER: order > 0,
	}[op]
}

// compare returns the test of what is stored.
func (b *builder) compare(m *pb.CompareFilter) func(stored string) bool {
	order, op := b.comparator(m.GetComparator()), m.GetCompareOp()
	below, same, above := Holds(op, -1), Holds(op, 0), Holds(op, 1)
	return func(stored string) bool {
		n := order(stored)
		return n < 0 && below || n == 0 && same || n > 0 && above
	}
}

// An ordering places what is stored against a comparator's own value.
type ordering func(stored string) int

// matching is the ordering of a comparator that only matches or does not.
func matching(matches func(stored string) bool) ordering {
	return func(stored string) int {
		if matches(stored) {
			return 0
		}
		return -1
	}
}

func (b *builder) comparator(m *pb.Comparator) ordering {
	data := m.GetSerializedComparator()
	value := func() string { return decode(b, data, new(pb.BitComparator)).GetComparable().GetValue() }
	switch strings.TrimPrefix(m.GetName(), javaPackage) {
	case "BinaryComparator":
		given := value()
		return func(stored string) int { return strings.Compare(stored, given) }
	case "BinaryPrefixComparator":
		given := value()
		return func(stored string) int { return strings.Compare(stored[:min(len(stored), len(given))], given) }
	case "BinaryComponentComparator":
		c := decode(b, data, new(pb.BinaryComponentComparator))
		return func(stored string) int {
			start := min(int(c.GetOffset()), len(stored))
			part := stored[start:min(start+len(c.GetValue()), len(stored))]
			b.require(len(part) == len(c.GetValue()), "BinaryComponentComparator reaches past the end of what is stored")
			return strings.Compare(part, c.GetValue())
		}
	case "LongComparator":
		return numeric(b, value(), jbytes.ToInt64, cmp.Compare)
	case "BigDecimalComparator":
		return numeric(b, value(), func(b []byte) (d jbytes.Decimal, err error) {
			err = d.UnmarshalBinary(b)
			return d, err
		}, jbytes.Decimal.Cmp)
	case "BitComparator":
		return matching(bits(decode(b, data, new(pb.BitComparator))))
	case "NullComparator":
		return matching(func(string) bool { return false })
	case "SubstringComparator":
		given := strings.ToLower(decode(b, data, new(pb.SubstringComparator)).GetSubstr())
		return matching(func(stored string) bool { return strings.Contains(strings.ToLower(stored), given) })
	case "RegexStringComparator":
		return matching(b.regex(decode(b, data, new(pb.RegexStringComparator))))
	}
	b.fail(fmt.Errorf("comparator class %s: %w", m.GetName(), errors.ErrUnsupported))
	return nil
}

func numeric[T int64 | jbytes.Decimal](b *builder, value string, read func([]byte) (T, error), compare func(T, T) int) ordering {
	given, err := read([]byte(value))
	b.fail(err)
	return func(stored string) int {
		n, err := read([]byte(stored))
		b.fail(err)
		return compare(n, given)
	}
}

func bits(m *pb.BitComparator) func(string) bool {
	given, op := m.GetComparable().GetValue(), m.GetBitwiseOp()
	return func(stored string) bool {
		for i := 0; i < len(given) && len(stored) == len(given); i++ {
			x, y := stored[i], given[i]
			if op == pb.BitComparator_AND && x&y != 0 || op == pb.BitComparator_OR && x|y != 0 || op == pb.BitComparator_XOR && x != y {
				return true
			}
		}
		return false
	}
}

// regex runs a Java pattern with Go's engine, which has no backreferences or
// lookaround.
func (b *builder) regex(m *pb.RegexStringComparator) func(string) bool {
	expression, flags := m.GetPattern(), m.GetPatternFlags()
	for bit, letter := range map[int32]string{2: "i", 8: "m", 32: "s", 64: ""} {
		if flags&bit != 0 && letter != "" {
			expression = "(?" + letter + ")" + expression
		}
		flags &^= bit
	}
	re, err := regexp.Compile(expression)
	latin := strings.EqualFold(m.GetCharset(), "ISO-8859-1")
	if err == nil && (flags != 0 || !latin && !strings.EqualFold(cmp.Or(m.GetCharset(), "UTF-8"), "UTF-8")) {
		err = fmt.Errorf("flags %d and charset %s", m.GetPatternFlags(), m.GetCharset())
	}
	if err != nil {
		b.fail(fmt.Errorf("regular expression %.100q (%v): %w", m.GetPattern(), err.Error(), errors.ErrUnsupported))
	}
	return func(stored string) bool {
		if latin {
			runes := make([]rune, len(stored))
			for i := range runes {
				runes[i] = rune(stored[i])
			}
			stored = string(runes)
		}
		return re.MatchString(stored)
	}
}
