package typed

import (
	"fmt"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/remora-hbase/remora/rowkey"
)

// A keyPart is a field that is tagged key, and its tag's other option.
type keyPart struct {
	field
	option string
}

// A partCoder moves one part between a key and its field.
type partCoder struct {
	add  func(k rowkey.Key, from unsafe.Pointer) rowkey.Key
	read func(r *rowkey.Reader, to unsafe.Pointer)
}

func partOf[V Value](add func(rowkey.Key, V) rowkey.Key, read func(*rowkey.Reader) V) partCoder {
	return partCoder{
		add:  func(k rowkey.Key, from unsafe.Pointer) rowkey.Key { return add(k, *(*V)(from)) },
		read: func(r *rowkey.Reader, to unsafe.Pointer) { *(*V)(to) = read(r) },
	}
}

func (p keyPart) asPart() (partCoder, error) {
	isTime := p.typ == reflect.TypeFor[time.Time]()
	switch kind := p.typ.Kind(); {
	case isTime && p.option == "reverse":
		return partOf(rowkey.Key.ReverseTime, (*rowkey.Reader).ReverseTime), nil
	case p.option != "":
		return partCoder{}, fmt.Errorf("part of a key takes no option but reverse, for a time.Time, and not %q", p.option)
	case isTime:
		return partOf(rowkey.Key.Time, (*rowkey.Reader).Time), nil
	case kind == reflect.String:
		return partOf(rowkey.Key.Text, (*rowkey.Reader).Text), nil
	case kind == reflect.Uint32:
		return partOf(rowkey.Key.Uint32, (*rowkey.Reader).Uint32), nil
	case kind == reflect.Uint64:
		return partOf(rowkey.Key.Uint64, (*rowkey.Reader).Uint64), nil
	case kind == reflect.Int64:
		return partOf(rowkey.Key.Int64, (*rowkey.Reader).Int64), nil
	case kind == reflect.Int:
		return partOf(func(k rowkey.Key, v int) rowkey.Key { return k.Int64(int64(v)) }, func(r *rowkey.Reader) int { return int(r.Int64()) }), nil
	}
	return partCoder{}, fmt.Errorf("part of a key is a string, uint32, uint64, int, int64 or time.Time, and not %v", p.typ)
}

// keyOf returns the field that holds the row key. For a key of several parts, that
// is the whole record.
func keyOf(parts []keyPart, codecs []Codec) (_ *field, err error) {
	if len(parts) == 1 {
		key := &parts[0].field
		if key.coder, err = findCoder(key.typ, parts[0].option, codecs); err != nil {
			return nil, fmt.Errorf("field %s: %w", key.name, err)
		}
		return key, nil
	}
	names, coders := make([]string, len(parts)), make([]partCoder, len(parts))
	for i, p := range parts {
		if coders[i], err = p.asPart(); err != nil {
			return nil, fmt.Errorf("field %s: %w", p.name, err)
		}
		names[i] = p.name
	}
	return &field{name: strings.Join(names, "+"), coder: coder{
		encode: func(record unsafe.Pointer) ([]byte, error) {
			key := rowkey.New()
			for i, c := range coders {
				key = c.add(key, parts[i].in(record))
			}
			return []byte(key.String()), nil
		},
		decode: func(b []byte, record unsafe.Pointer) error {
			r := rowkey.Read(string(b))
			for i, c := range coders {
				c.read(r, parts[i].in(record))
			}
			return r.Err()
		},
	}}, nil
}
