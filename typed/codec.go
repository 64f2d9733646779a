package typed

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"time"
	"unsafe"

	"github.com/remora-hbase/remora/jbytes"
)

// A Value is the type of a field.
type Value interface{}

// A Codec says how fields of one type are stored.
type Codec struct {
	name string
	typ  reflect.Type
	coder
}

// NewCodec returns the codec for fields of type V whose tag has the given name as
// an option. With an empty name, it is for all fields of type V that name none.
// Both functions must be safe for concurrent use; decode may keep its argument.
func NewCodec[V Value](name string, encode func(V) ([]byte, error), decode func([]byte) (V, error)) Codec {
	return Codec{name, reflect.TypeFor[V](), coderOf(encode, decode)}
}

// A coder moves a value between its bytes and a variable of the type that it was
// made for. Going through reflect.Value for each cell would cost more than the
// rest of a scan.
type coder struct {
	encode func(from unsafe.Pointer) ([]byte, error)
	// decode owns b.
	decode func(b []byte, to unsafe.Pointer) error
	// plainString spares the commonest type the call, and a key its copy.
	plainString bool
}

func coderOf[V Value](encode func(V) ([]byte, error), decode func([]byte) (V, error)) coder {
	return coder{
		encode: func(from unsafe.Pointer) ([]byte, error) { return encode(*(*V)(from)) },
		decode: func(b []byte, to unsafe.Pointer) (err error) {
			*(*V)(to), err = decode(b)
			return err
		},
	}
}

// sure is coderOf for an encoding that cannot fail.
func sure[V Value](encode func(V) []byte, decode func([]byte) (V, error)) coder {
	return coderOf(func(v V) ([]byte, error) { return encode(v), nil }, decode)
}

var (
	byteCoder = sure(func(v uint8) []byte { return []byte{v} }, func(b []byte) (uint8, error) {
		if err := jbytes.CheckWidth(b, 1); err != nil {
			return 0, err
		}
		return b[0], nil
	})
	shortCoder = sure(jbytes.Int16, jbytes.ToInt16)
	intCoder   = sure(jbytes.Int32, jbytes.ToInt32)
	longCoder  = sure(jbytes.Int64, jbytes.ToInt64)

	bytesCoder = sure(func(b []byte) []byte { return b }, func(b []byte) ([]byte, error) { return b, nil })
	timeCoder  = sure(func(t time.Time) []byte { return jbytes.Int64(t.UnixMilli()) }, func(b []byte) (time.Time, error) {
		millis, err := jbytes.ToInt64(b)
		return time.UnixMilli(millis).UTC(), err
	})
)

// byKind holds Java's encodings. An unsigned type has the bits of the signed one.
var byKind = map[reflect.Kind]coder{
	reflect.Bool: sure(jbytes.Bool, jbytes.ToBool),
	reflect.Int8: byteCoder, reflect.Int16: shortCoder, reflect.Int32: intCoder, reflect.Int64: longCoder,
	reflect.Uint8: byteCoder, reflect.Uint16: shortCoder, reflect.Uint32: intCoder, reflect.Uint64: longCoder,
	reflect.Float32: sure(jbytes.Float32, jbytes.ToFloat32),
	reflect.Float64: sure(jbytes.Float64, jbytes.ToFloat64),
	reflect.Int: sure(func(v int) []byte { return jbytes.Int64(int64(v)) }, func(b []byte) (int, error) {
		v, err := jbytes.ToInt64(b)
		if int64(int(v)) != v {
			return 0, fmt.Errorf("%d does not fit an int", v)
		}
		return int(v), err
	}),
	reflect.String: sure(func(s string) []byte { return []byte(s) }, func(b []byte) (string, error) { return string(b), nil }),
}

// reflected is a coder whose functions get a pointer to the field.
func reflected[P Value](t reflect.Type, encode func(P) ([]byte, error), decode func(P, []byte) error) (coder, bool) {
	at := func(p unsafe.Pointer) P { return reflect.NewAt(t, p).Interface().(P) }
	return coder{
		encode: func(from unsafe.Pointer) ([]byte, error) { return encode(at(from)) },
		decode: func(b []byte, to unsafe.Pointer) error { return decode(at(to), b) },
	}, reflect.PointerTo(t).Implements(reflect.TypeFor[P]())
}

type (
	binaryValue interface {
		encoding.BinaryMarshaler
		encoding.BinaryUnmarshaler
	}
	textValue interface {
		encoding.TextMarshaler
		encoding.TextUnmarshaler
	}
)

// findCoder returns the coder for a type and the codec that its tag names.
func findCoder(t reflect.Type, name string, codecs []Codec) (coder, error) {
	for _, c := range codecs {
		if c.name == name && c.typ == t {
			return c.coder, nil
		}
	}
	var (
		c  coder
		ok bool
	)
	switch {
	case t.Kind() == reflect.Pointer:
		return pointerCoder(t.Elem(), name, codecs)
	case name == "json":
		c, ok = reflected(t, func(v Value) ([]byte, error) { return json.Marshal(v) }, func(v Value, b []byte) error { return json.Unmarshal(b, v) })
	case name == "text":
		if c, ok = reflected(t, textValue.MarshalText, textValue.UnmarshalText); !ok {
			c, ok = textCoder(t)
		}
	case name != "":
		return c, fmt.Errorf("%q is neither an option nor a codec for %v", name, t)
	case t == reflect.TypeFor[time.Time]():
		return timeCoder, nil
	default:
		if c, ok = reflected(t, binaryValue.MarshalBinary, binaryValue.UnmarshalBinary); !ok {
			c, ok = plainCoder(t)
		}
	}
	if !ok {
		return c, fmt.Errorf("%v has no such encoding; add the option json, or give it a codec", t)
	}
	return c, nil
}

func plainCoder(t reflect.Type) (c coder, ok bool) {
	switch {
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return bytesCoder, true
	case t.Kind() == reflect.Array && t.Elem().Kind() == reflect.Uint8:
		at := func(p unsafe.Pointer) []byte { return unsafe.Slice((*byte)(p), t.Len()) }
		return coder{
			encode: func(from unsafe.Pointer) ([]byte, error) { return append([]byte{}, at(from)...), nil },
			decode: func(b []byte, to unsafe.Pointer) error {
				copy(at(to), b)
				return jbytes.CheckWidth(b, t.Len())
			},
		}, true
	}
	c, ok = byKind[t.Kind()]
	c.plainString = t.Kind() == reflect.String
	return c, ok
}

// textCoder stores numbers and booleans as the shell and most scripts do.
func textCoder(t reflect.Type) (coder, bool) {
	if _, basic := byKind[t.Kind()]; !basic || t.Kind() == reflect.String {
		return plainCoder(t)
	}
	return reflected(t, func(p Value) ([]byte, error) {
		switch v := reflect.ValueOf(p).Elem(); {
		case v.CanInt():
			return strconv.AppendInt(nil, v.Int(), 10), nil
		case v.CanUint():
			return strconv.AppendUint(nil, v.Uint(), 10), nil
		case v.CanFloat():
			return strconv.AppendFloat(nil, v.Float(), 'g', -1, t.Bits()), nil
		default:
			return strconv.AppendBool(nil, v.Bool()), nil
		}
	}, func(p Value, b []byte) error {
		if err := setFromText(reflect.ValueOf(p).Elem(), string(b)); err != nil {
			return fmt.Errorf("%.40q as %v: %w", b, t, errors.Unwrap(err))
		}
		return nil
	})
}

func setFromText(v reflect.Value, text string) error {
	switch {
	case v.CanInt():
		n, err := strconv.ParseInt(text, 10, v.Type().Bits())
		v.SetInt(n)
		return err
	case v.CanUint():
		n, err := strconv.ParseUint(text, 10, v.Type().Bits())
		v.SetUint(n)
		return err
	case v.CanFloat():
		n, err := strconv.ParseFloat(text, v.Type().Bits())
		v.SetFloat(n)
		return err
	}
	b, err := strconv.ParseBool(text)
	v.SetBool(b)
	return err
}

var errNil = errors.New("it is a nil pointer")

func pointerCoder(elem reflect.Type, name string, codecs []Codec) (coder, error) {
	if elem.Kind() == reflect.Pointer {
		return coder{}, errors.New("it is a pointer to a pointer")
	}
	inner, err := findCoder(elem, name, codecs)
	return coder{
		encode: func(from unsafe.Pointer) ([]byte, error) {
			if p := *(*unsafe.Pointer)(from); p != nil {
				return inner.encode(p)
			}
			return nil, errNil
		},
		decode: func(b []byte, to unsafe.Pointer) error {
			p := reflect.New(elem).UnsafePointer()
			*(*unsafe.Pointer)(to) = p
			return inner.decode(b, p)
		},
	}, err
}
