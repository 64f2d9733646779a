package datafile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/remora-hbase/remora/jbytes"
)

// A Type converts between a value's text and the bytes that Java stores for it.
type Type struct {
	name, example string
	encode        func(string) ([]byte, error)
	decode        func([]byte) (string, error)
	// parts is set, in place of encode, for a composite key.
	parts []part
	used  bool
}

// Encode returns the bytes of a value.
func (t *Type) Encode(text string) ([]byte, error) {
	if t.parts != nil {
		return t.encodeJoined(text, len(t.parts))
	}
	b, err := t.encode(strings.TrimSpace(text))
	if errors.Is(err, strconv.ErrRange) {
		return nil, fmt.Errorf("%.40q is out of range for type %s", text, t.name)
	} else if err != nil {
		return nil, fmt.Errorf("%.40q is not of type %s, such as %s", text, t.name, t.example)
	}
	return b, nil
}

// Decode returns the text of a value.
func (t *Type) Decode(b []byte) (string, error) {
	text, err := t.decode(b)
	if err != nil {
		return "", fmt.Errorf("it is not of type %s: %w", t.name, err)
	}
	return text, nil
}

func integer(name string, width int) Type {
	return Type{
		name: name, example: "-12",
		encode: func(text string) ([]byte, error) {
			if whole, fraction, _ := strings.Cut(text, "."); fraction == "0" || fraction == "00" { // 1.000 could be a thousand
				text = whole
			}
			n, err := strconv.ParseInt(text, 10, 8*width)
			return jbytes.Int64(n)[8-width:], err
		},
		decode: func(b []byte) (string, error) {
			if err := jbytes.CheckWidth(b, width); err != nil {
				return "", err
			}
			n, _ := jbytes.ToInt64(append(b[:width:width], make([]byte, 8-width)...)) // that is eight bytes
			return strconv.FormatInt(n>>(64-8*width), 10), nil
		},
	}
}

func floating[F float32 | float64](name string, bits int, encode func(F) []byte, decode func([]byte) (F, error)) Type {
	return Type{
		name: name, example: "-1234.5",
		encode: func(text string) ([]byte, error) {
			f, err := strconv.ParseFloat(text, bits)
			return encode(F(f)), err
		},
		decode: func(b []byte) (string, error) {
			f, err := decode(b)
			return strconv.FormatFloat(float64(f), 'g', -1, bits), err
		},
	}
}

const timeExample = "2027-01-31 or 2027-01-31T12:00:00Z, with the year first"

// parseTime takes no date that begins with the day or the month as a number, since 01/02
// could be either of two.
func parseTime(text string) (t time.Time, err error) {
	text = strings.ReplaceAll(strings.ToUpper(text), "/", "-")
	for _, date := range []string{"2006-1-2", "2006.1.2", "2 Jan 2006", "2-Jan-2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"} {
		for _, clock := range []string{"T15:04:05Z07:00", "", "T15:04:05", "T15:04Z07:00", "T15:04", " 15:04:05Z07:00", " 15:04:05", " 15:04"} {
			if t, err = time.Parse(date+clock, text); err == nil {
				return t, nil
			}
		}
	}
	return t, err
}

var javaTypes = []Type{
	integer("byte", 1), integer("short", 2), integer("int", 4), integer("long", 8),
	floating("float", 32, jbytes.Float32, jbytes.ToFloat32), floating("double", 64, jbytes.Float64, jbytes.ToFloat64),
	{
		name: "boolean", example: "true",
		encode: func(text string) ([]byte, error) {
			v, err := strconv.ParseBool(strings.ToLower(text))
			return jbytes.Bool(v), err
		},
		decode: func(b []byte) (string, error) {
			v, err := jbytes.ToBool(b)
			return strconv.FormatBool(v), err
		},
	},
	{
		name: "decimal", example: "-1234.50",
		encode: func(text string) ([]byte, error) {
			d, err := jbytes.ParseDecimal(text)
			if err != nil {
				return nil, err
			}
			return d.MarshalBinary()
		},
		decode: func(b []byte) (string, error) {
			var d jbytes.Decimal
			err := d.UnmarshalBinary(b)
			return d.String(), err
		},
	},
	{
		name: "time", example: timeExample,
		encode: func(text string) ([]byte, error) {
			t, err := parseTime(text)
			return jbytes.Int64(t.UnixMilli()), err
		},
		decode: func(b []byte) (string, error) {
			millis, err := jbytes.ToInt64(b)
			t := time.UnixMilli(millis).UTC()
			if err == nil && (t.Year() < 0 || t.Year() > 9999) {
				err = fmt.Errorf("%d ms is outside the years 0 to 9999", millis)
			}
			return t.Format(time.RFC3339Nano), err
		},
	},
}

// Types gives types to columns, by name in lower case.
type Types map[string]*Type

// ParseTypes reads a list of COLUMN=TYPE. An item can hold several, between commas.
func ParseTypes(list []string) (Types, error) {
	types := Types{}
	for _, item := range list {
		pieces := strings.Split(item, ",")
		if slices.ContainsFunc(pieces, func(piece string) bool { return !strings.Contains(piece, "=") }) {
			pieces = []string{item} // the comma is in a column's name
		}
		for n, piece := range pieces {
			if n > 0 {
				piece = strings.TrimLeft(piece, " ")
			}
			if err := types.add(piece); err != nil {
				return nil, fmt.Errorf("--type %q: %w", piece, err)
			}
		}
	}
	return types, nil
}

func (ts Types) add(item string) (err error) {
	i := strings.LastIndexByte(item, '=')
	name := strings.ToLower(strings.TrimSpace(item[i+1:]))
	switch which := slices.IndexFunc(javaTypes, func(t Type) bool { return t.name == name }); {
	case i > 0 && which >= 0:
		ts[strings.ToLower(item[:i])] = new(javaTypes[which])
	case i > 0 && strings.EqualFold(item[:i], "key") && strings.Contains(name, "+"):
		ts["key"], err = composite(name)
	case i < 1 || name != "string":
		err = errors.New("it is not COLUMN=TYPE, with a type of string, byte, short, int, long, float, double, boolean, decimal or time")
	default:
		ts[strings.ToLower(item[:i])] = nil // which exempts it from its family's type
	}
	return err
}

// Of returns the type of a column, or nil. That can have been given under its whole
// name, its qualifier, or family:*.
func (ts Types) Of(column string) *Type {
	if len(ts) == 0 {
		return nil
	}
	column = strings.ToLower(column)
	t, named := ts[column]
	if family, qualifier, found := strings.Cut(column, ":"); !named && found {
		if t, named = ts[qualifier]; !named || t != nil && t.parts != nil {
			t = ts[family+":*"]
		}
	}
	if t != nil {
		t.used = true
	}
	return t
}

// Unused returns a name that Of has never matched, and so may be misspelt, or "".
func (ts Types) Unused() string {
	for _, name := range slices.Sorted(maps.Keys(ts)) {
		if t := ts[name]; t != nil && !t.used {
			return name
		}
	}
	return ""
}

// checkUsed catches a misspelt name, whose column would be stored as text.
func (ts Types) checkUsed() error {
	if name := ts.Unused(); name != "" {
		return fmt.Errorf("--type names %q, and the file has no such column", name)
	}
	return nil
}
