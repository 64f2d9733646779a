package typed

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/remora-hbase/remora/hbase"
)

// A FieldError is a value that could not be encoded or decoded.
type FieldError struct {
	// Key is the row's. Column is empty if the key itself is at fault.
	Key, Column string
	// Field is the name of the struct's field.
	Field string
	Err   error
}

func (e *FieldError) Error() string {
	if e.Column == "" {
		return fmt.Sprintf("row %.100q, key field %s: %v", e.Key, e.Field, e.Err)
	}
	return fmt.Sprintf("row %.100q, column %.100q, field %s: %v", e.Key, e.Column, e.Field, e.Err)
}

func (e *FieldError) Unwrap() error { return e.Err }

// decode fills a zeroed record, and takes the row's memory for it.
func (l *layout) decode(row hbase.Row, record unsafe.Pointer) error {
	if l.key.plainString {
		*(*string)(l.key.in(record)) = row.Key
	} else if err := l.key.decode([]byte(row.Key), l.key.in(record)); err != nil {
		return &FieldError{Key: row.Key, Field: l.key.name, Err: err}
	}
	columns := l.columns
	for i := range row.Cells {
		c := &row.Cells[i]
		if len(columns) == 0 || !columns[0].holds(c) {
			if i > 0 && c.Qualifier == row.Cells[i-1].Qualifier && c.Family == row.Cells[i-1].Family {
				continue // an older version
			}
			for len(columns) > 0 && columns[0].compare(c.Family, c.Qualifier) < 0 {
				columns = columns[1:]
			}
			if len(columns) == 0 || !columns[0].holds(c) {
				if err := l.decodeEntry(row.Key, c, record); err != nil {
					return err
				}
				continue
			}
		}
		f := &columns[0]
		if columns = columns[1:]; f.plainString {
			*(*string)(f.in(record)) = unsafe.String(unsafe.SliceData(c.Value), len(c.Value))
		} else if err := f.decode(c.Value, f.in(record)); err != nil {
			return &FieldError{Key: row.Key, Column: f.column, Field: f.name, Err: err}
		}
	}
	return nil
}

func (f *field) holds(c *hbase.Cell) bool { return f.qualifier == c.Qualifier && f.family == c.Family }

// decodeEntry puts a cell in its family's map, if there is one.
func (l *layout) decodeEntry(key string, c *hbase.Cell, record unsafe.Pointer) error {
	i := slices.IndexFunc(l.families, func(f field) bool { return f.family == c.Family })
	if i < 0 {
		return nil
	}
	f := &l.families[i]
	entries, entry := f.value(record), reflect.New(f.typ.Elem())
	if err := f.decode(c.Value, entry.UnsafePointer()); err != nil {
		return &FieldError{Key: key, Column: c.Column(), Field: f.name, Err: err}
	}
	if entries.IsNil() {
		entries.Set(reflect.MakeMap(f.typ))
	}
	entries.SetMapIndex(reflect.ValueOf(c.Qualifier).Convert(f.typ.Key()), entry.Elem())
	return nil
}

func (l *layout) encodeKey(record unsafe.Pointer) (string, error) {
	key, err := l.key.encode(l.key.in(record))
	if err != nil {
		return "", &FieldError{Field: l.key.name, Err: err}
	}
	return string(key), nil
}

var errShadowed = errors.New("another field is stored in that column")

// encode returns a record's put, and the columns that it leaves out.
func (l *layout) encode(record unsafe.Pointer) (put *hbase.Mutation, omitted []string, err error) {
	key, err := l.encodeKey(record)
	if err != nil {
		return nil, nil, err
	}
	put = &hbase.Mutation{Kind: hbase.KindPut, Key: key, Edits: make([]hbase.Edit, 0, len(l.columns))}
	set := func(f *field, column string, from unsafe.Pointer) {
		value, failure := f.encode(from)
		if put.Set(column, value); failure != nil && err == nil {
			err = &FieldError{Key: key, Column: column, Field: f.name, Err: failure}
		}
	}
	for i := range l.columns {
		if f := &l.columns[i]; f.optional && f.value(record).IsZero() {
			omitted = append(omitted, f.column)
		} else {
			set(f, f.column, f.in(record))
		}
	}
	for i := range l.families {
		f := &l.families[i]
		entry := reflect.New(f.typ.Elem())
		for qualifier, value := range f.value(record).Seq2() {
			column := f.family + ":" + qualifier.String()
			if slices.Contains(l.selection, column) {
				return nil, nil, &FieldError{Key: key, Column: column, Field: f.name, Err: errShadowed}
			}
			entry.Elem().Set(value)
			set(f, column, entry.UnsafePointer())
		}
	}
	return put, omitted, err
}
