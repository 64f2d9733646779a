package jbytes

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// A Decimal is a Java BigDecimal: Unscaled times ten to the power of minus Scale.
// So 1.50 is 150 at scale 2, and is not stored as 1.5 is. The zero Decimal is 0.
type Decimal struct {
	Unscaled *big.Int
	Scale    int32
}

// MaxDigits is the most digits that ParseDecimal takes.
const MaxDigits = 100_000

// ParseDecimal reads a number as BigDecimal's constructor does, such as "-1.50"
// or "2E+3".
func ParseDecimal(text string) (Decimal, error) {
	digits, exponent, scientific := strings.Cut(strings.Replace(text, "e", "E", 1), "E")
	whole, fraction, _ := strings.Cut(digits, ".")
	var (
		power int64
		err   error
	)
	if scientific {
		power, err = strconv.ParseInt(exponent, 10, 40)
	}
	if len(whole)+len(fraction) > MaxDigits {
		return Decimal{}, fmt.Errorf("a decimal has more than %d digits", MaxDigits)
	}
	unscaled, ok := new(big.Int).SetString(whole+fraction, 10)
	scale := int64(len(fraction)) - power
	if !ok || err != nil || strings.ContainsAny(fraction, "+-") || scale < math.MinInt32 || scale > math.MaxInt32 {
		return Decimal{}, fmt.Errorf("%.40q is not a decimal number", text)
	}
	return Decimal{unscaled, int32(scale)}, nil
}

func (d Decimal) unscaled() *big.Int { return cmp.Or(d.Unscaled, new(big.Int)) }

// String returns what BigDecimal's toString does, which ParseDecimal reads back
// exactly.
func (d Decimal) String() string {
	digits, negative := strings.CutPrefix(d.unscaled().String(), "-")
	point := int64(len(digits)) - int64(d.Scale)
	switch {
	case d.Scale == 0:
	case d.Scale < 0 || point < -5:
		digits = strings.TrimSuffix(digits[:1]+"."+digits[1:], ".") + fmt.Sprintf("E%+d", point-1)
	case point > 0:
		digits = digits[:point] + "." + digits[point:]
	default:
		digits = "0." + strings.Repeat("0", int(-point)) + digits
	}
	if negative {
		return "-" + digits
	}
	return digits
}

// Cmp compares two numbers by value, so 1.50 equals 1.5.
func (d Decimal) Cmp(other Decimal) int {
	a, b := d.unscaled(), other.unscaled()
	gap := int64(other.Scale) - int64(d.Scale)
	switch {
	case a.Sign() != b.Sign() || a.Sign() == 0:
		return cmp.Compare(a.Sign(), b.Sign())
	case gap < 0:
		return -other.Cmp(d)
	case gap > int64(b.BitLen()): // too far apart to be worth aligning
		return a.Sign()
	}
	aligned := new(big.Int).Exp(big.NewInt(10), big.NewInt(gap), nil)
	return aligned.Mul(aligned, a).Cmp(b)
}

// MarshalBinary encodes d as Bytes.toBytes does: the scale as an int, and then
// the shortest two's complement of the unscaled value. It cannot fail.
func (d Decimal) MarshalBinary() ([]byte, error) {
	n := d.unscaled()
	magnitude := n
	if n.Sign() < 0 {
		magnitude = new(big.Int).Not(n)
	}
	b := magnitude.FillBytes(make([]byte, magnitude.BitLen()/8+1))
	if n.Sign() < 0 {
		for i := range b {
			b[i] = ^b[i]
		}
	}
	return append(Int32(d.Scale), b...), nil
}

// UnmarshalBinary decodes what MarshalBinary encodes.
func (d *Decimal) UnmarshalBinary(b []byte) error {
	if len(b) < 5 {
		return fmt.Errorf("%w: the value is %d bytes, and a decimal takes at least 5", ErrWidth, len(b))
	}
	d.Scale, _ = ToInt32(b[:4])
	if d.Unscaled = new(big.Int).SetBytes(b[4:]); b[4] >= 0x80 {
		d.Unscaled.Sub(d.Unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*(len(b)-4))))
	}
	return nil
}

// MarshalText returns d as String does.
func (d Decimal) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads d as ParseDecimal does.
func (d *Decimal) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDecimal(string(text))
	return err
}
