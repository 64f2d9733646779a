package filter

import (
	"cmp"
	"encoding/binary"
	"math"
	"reflect"
	"strings"
)

// A JavaNumber is a type with the width of one of Java's. It leaves out int, so
// that a caller must say which width is stored.
type JavaNumber interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~float32 | ~float64
}

// Number keeps the rows whose newest value in a column, read as a Java number of
// T's width, compares with value as op says. Negative numbers are below positive
// ones, which a Binary comparator gets wrong. A row is dropped if the column is
// missing, has another width or is NaN.
func Number[T JavaNumber](column string, op Op, value T) Filter {
	v := reflect.ValueOf(value)
	bits := v.Type().Bits()
	if v.CanInt() {
		return integer(column, op, v.Int(), bits)
	}
	infinity, decode := math.Float64bits(math.Inf(1)), math.Float64frombits
	if bits == 32 {
		infinity = uint64(math.Float32bits(float32(math.Inf(1))))
		decode = func(pattern uint64) float64 { return float64(math.Float32frombits(uint32(pattern))) }
	}
	n := numbers{column, bits, infinity, func(pattern uint64) int { return cmp.Compare(decode(pattern), v.Float()) }}
	if math.IsNaN(v.Float()) {
		return n.filter(nil)
	}
	return n.where(op)
}

func integer(column string, op Op, value int64, bits int) Filter {
	order := func(pattern uint64) int { return cmp.Compare(int64(pattern<<(64-bits))>>(64-bits), value) }
	return numbers{column, bits, 1<<(bits-1) - 1, order}.where(op)
}

// numbers turns a comparison into ranges of bytes, which any server can test.
// The bit patterns of each sign form one run, in which the numbers only rise or
// only fall.
type numbers struct {
	column string
	bits   int
	// last is the highest pattern of a number without the sign bit.
	last  uint64
	order func(pattern uint64) int
}

// A run is the patterns from low to high, inclusive. It is empty if low > high.
type run struct{ low, high uint64 }

func (n numbers) where(op Op) Filter {
	if !op.Valid() {
		return Column(n.column, op, Binary("")) // for Check to refuse
	}
	sign := uint64(1) << (n.bits - 1)
	var runs []run
	for _, half := range []run{{0, n.last}, {sign, sign + n.last}} {
		switch op {
		case Equal:
			runs = append(runs, n.narrow(n.narrow(half, LessOrEqual), GreaterOrEqual))
		case NotEqual:
			runs = append(runs, n.narrow(half, Less), n.narrow(half, Greater))
		default:
			runs = append(runs, n.narrow(half, op))
		}
	}
	return n.filter(runs)
}

// narrow returns the end of a run for which an inequality holds.
func (n numbers) narrow(r run, op Op) run {
	holds := func(pattern uint64) bool { return op.Holds(n.order(pattern)) }
	atLow, atHigh := holds(r.low), holds(r.high)
	switch {
	case r.low > r.high || !atLow && !atHigh:
		return run{1, 0}
	case atLow && atHigh:
		return r
	}
	edge := r
	for edge.high-edge.low > 1 {
		if middle := edge.low + (edge.high-edge.low)/2; holds(middle) == atLow {
			edge.low = middle
		} else {
			edge.high = middle
		}
	}
	if atLow {
		return run{r.low, edge.low}
	}
	return run{edge.high, r.high}
}

func (n numbers) filter(runs []run) Filter {
	bound := func(op Op, pattern uint64) Filter {
		return Column(n.column, op, Binary(binary.BigEndian.AppendUint64(nil, pattern)[8-n.bits/8:]))
	}
	var ranges []Filter
	for _, r := range runs {
		if r.low <= r.high {
			ranges = append(ranges, And(bound(GreaterOrEqual, r.low), bound(LessOrEqual, r.high)))
		}
	}
	if ranges == nil {
		return Column(n.column, Less, Binary(""))
	}
	width := Column(n.column, Equal, Comparator{Type: TypeBitOr, Value: strings.Repeat("\xff", n.bits/8)})
	return And(width, Or(ranges...))
}
