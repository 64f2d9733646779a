package typed

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// A field is a struct's field and where it is stored.
type field struct {
	name   string
	typ    reflect.Type
	offset uintptr
	// column is "family:qualifier", or only the family for a map.
	column, family, qualifier string
	// optional means that the zero value is not written.
	optional bool
	// A map's coder is for its elements.
	coder
}

func (f *field) in(record unsafe.Pointer) unsafe.Pointer { return unsafe.Add(record, f.offset) }

func (f *field) value(record unsafe.Pointer) reflect.Value {
	return reflect.NewAt(f.typ, f.in(record)).Elem()
}

// A layout is the mapping of one struct type.
type layout struct {
	// key is the one field that is tagged so, or stands for all of keyParts.
	key      *field
	keyParts []keyPart
	// columns are in the order of a row's cells.
	columns []field
	// families are the maps, which take the cells that no column does.
	families []field
	// selection is what a read asks for.
	selection []string
}

func newLayout(t reflect.Type, codecs []Codec) (*layout, error) {
	if t.Kind() != reflect.Struct {
		return nil, errors.New("it is not a struct")
	}
	l := new(layout)
	switch err := l.addStruct(t, 0, codecs); {
	case err != nil:
		return nil, err
	case len(l.keyParts) == 0:
		return nil, errors.New(`no field is tagged hbase:",key"`)
	case len(l.selection) == 0:
		return nil, errors.New("no field is tagged with a column")
	}
	slices.SortFunc(l.columns, func(a, b field) int { return a.compare(b.family, b.qualifier) })
	var err error
	l.key, err = keyOf(l.keyParts, codecs)
	return l, err
}

func (f *field) compare(family, qualifier string) int {
	return cmp.Or(strings.Compare(f.family, family), strings.Compare(f.qualifier, qualifier))
}

func (l *layout) addStruct(t reflect.Type, offset uintptr, codecs []Codec) error {
	for f := range t.Fields() {
		var err error
		switch tag, tagged := f.Tag.Lookup("hbase"); {
		case tag == "-":
		case !tagged && f.Anonymous && f.Type.Kind() == reflect.Struct && hasExported(f.Type):
			err = l.addStruct(f.Type, offset+f.Offset, codecs)
		case tagged && f.IsExported():
			err = l.addField(field{name: f.Name, typ: f.Type, offset: offset + f.Offset}, tag, codecs)
		case tagged:
			err = errors.New("it is not exported")
		case f.IsExported() || f.Anonymous:
			err = errors.New(`it has no hbase tag; write hbase:"-" if it is not to be stored`)
		}
		if err != nil {
			return fmt.Errorf("field %s: %w", f.Name, err)
		}
	}
	return nil
}

// hasExported tells a group of fields from an opaque value, such as a time.Time.
func hasExported(t reflect.Type) bool {
	return slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported)
}

func (l *layout) addField(f field, tag string, codecs []Codec) (err error) {
	words := strings.Split(tag, ",")
	var (
		isKey, single bool
		codec         string
	)
	f.column, f.optional = words[0], f.typ.Kind() == reflect.Pointer
	f.family, f.qualifier, single = strings.Cut(f.column, ":")
	for _, option := range words[1:] {
		switch {
		case option == "key":
			isKey = true
		case option == "omitempty":
			f.optional = true
		case codec != "":
			return fmt.Errorf("it names two codecs, %q and %q", codec, option)
		default:
			codec = option
		}
	}

	stored := f.typ
	switch {
	case isKey && f.column != "":
		return errors.New("a key has no column")
	case isKey:
		l.keyParts = append(l.keyParts, keyPart{f, codec})
		return nil
	case f.family == "" || !single && (f.typ.Kind() != reflect.Map || f.typ.Key().Kind() != reflect.String):
		return fmt.Errorf("%q is not family:qualifier, and only a map with string keys takes a whole family", f.column)
	case slices.Contains(l.selection, f.column):
		return fmt.Errorf("another field is stored in %q too", f.column)
	case !single:
		stored = f.typ.Elem()
	}
	if f.coder, err = findCoder(stored, codec, codecs); single {
		l.columns = append(l.columns, f)
	} else {
		l.families = append(l.families, f)
	}
	l.selection = append(l.selection, f.column)
	return err
}
