// Package typed maps structs to rows.
//
//	type User struct {
//		ID     string            `hbase:",key"`
//		Name   string            `hbase:"d:name"`
//		Visits int64             `hbase:"d:visits,omitempty"`
//		Tags   map[string]string `hbase:"tags"`
//	}
//
// A tag is a column, or a family for a map, and then options: key, omitempty, and
// a codec, which is text, json or a name given to [NewCodec]. Every exported field
// needs a tag, or "-". An embedded struct's fields count as the outer struct's.
//
// Several fields can be tagged key. The row key is then built from them in order, as
// package rowkey builds it. Each is a string, a uint32, a uint64, an int, an int64
// or a time.Time, and the option reverse puts the newest time first.
//
// Without a codec, values are stored as Java's Bytes stores them. An int is a
// long, a time.Time is a long of Unix milliseconds, and a type with MarshalBinary
// and UnmarshalBinary, such as jbytes.Decimal, encodes itself. A missing column
// reads as the zero value; use a pointer to tell the two apart.
package typed

import (
	"context"
	"fmt"
	"iter"
	"reflect"
	"unsafe"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
)

// A Record is a struct with hbase tags.
type Record interface{}

// A Table reads and writes rows as values of T. It is safe for concurrent use.
// A value that cannot be encoded or decoded gives a [*FieldError].
type Table[T Record] struct {
	table *remora.Table
	*layout
}

// NewTable checks T's tags, and returns a handle. It does no I/O.
func NewTable[T Record](table *remora.Table, codecs ...Codec) (*Table[T], error) {
	l, err := newLayout(reflect.TypeFor[T](), codecs)
	if err != nil {
		return nil, fmt.Errorf("%w: type %v: %w", hbase.ErrInvalid, reflect.TypeFor[T](), err)
	}
	return &Table[T]{table, l}, nil
}

// Decode returns the record in a row. It takes the row's memory, so the caller
// must not alter the row's values afterwards.
func (t *Table[T]) Decode(row hbase.Row) (T, error) {
	var record, zero T
	if err := t.decode(row, unsafe.Pointer(&record)); err != nil {
		return zero, err
	}
	return record, nil
}

// Key returns the row key of a record.
func (t *Table[T]) Key(record T) (string, error) { return t.encodeKey(unsafe.Pointer(&record)) }

// Untyped returns the table that NewTable was given.
func (t *Table[T]) Untyped() *remora.Table { return t.table }

// Mutation returns the put that stores a record, to be given a TTL, a timestamp
// or a condition.
func (t *Table[T]) Mutation(record T) (*hbase.Mutation, error) {
	put, _, err := t.encode(unsafe.Pointer(&record))
	return put, err
}

// Get reads a record. If the row has none of T's columns it returns
// [hbase.ErrRowNotFound].
func (t *Table[T]) Get(ctx context.Context, key string) (record T, err error) {
	row, err := t.table.Get(ctx, key, t.selection...)
	if err != nil {
		return record, err
	}
	return t.Decode(row)
}

// GetMany reads many records at once, and returns by key those that it found. If
// any fails, it returns the first failure and the rest.
func (t *Table[T]) GetMany(ctx context.Context, keys []string) (map[string]T, error) {
	rows, failure := t.table.GetMany(ctx, keys, t.selection...)
	records := make(map[string]T, len(rows))
	for key, row := range rows {
		if record, err := t.Decode(row); err == nil {
			records[key] = record
		} else if failure == nil {
			failure = err
		}
	}
	return records, failure
}

// Put writes a record, atomically. A nil pointer or an empty omitempty field is
// not written, so its column keeps any value that it had.
func (t *Table[T]) Put(ctx context.Context, record T) error {
	put, err := t.Mutation(record)
	if err != nil {
		return err
	}
	return t.table.Apply(ctx, put)
}

// Replace is Put, but in the same step it deletes the columns of the fields that
// are not written. It never removes entries of a map.
func (t *Table[T]) Replace(ctx context.Context, record T) error {
	put, omitted, err := t.encode(unsafe.Pointer(&record))
	switch {
	case err != nil:
	case len(omitted) == 0:
		err = t.table.Apply(ctx, put)
	case len(put.Edits) == 0:
		err = t.table.Delete(ctx, put.Key, omitted...)
	default:
		_, err = t.table.Atomic(ctx, put, hbase.NewDelete(put.Key, omitted...))
	}
	return err
}

// PutMany writes records as one [remora.Table.Batch], and returns once each is
// stored or has failed. If any cannot be encoded, it writes none and returns no
// results.
func (t *Table[T]) PutMany(ctx context.Context, records []T) ([]hbase.Result, error) {
	puts := make([]*hbase.Mutation, len(records))
	for i := range records {
		var err error
		if puts[i], _, err = t.encode(unsafe.Pointer(&records[i])); err != nil {
			return nil, fmt.Errorf("record %d: %w", i, err)
		}
	}
	return t.table.Batch(ctx, puts...)
}

// Scan streams records as [remora.Table.Scan] does rows. Unless the scan names
// columns, it reads T's.
func (t *Table[T]) Scan(ctx context.Context, scan hbase.Scan) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var record, zero T
		for row, err := range t.table.Scan(ctx, t.selecting(scan)) {
			if record = zero; err == nil {
				err = t.decode(row, unsafe.Pointer(&record))
			}
			if err != nil {
				yield(zero, err)
				return
			}
			if !yield(record, nil) {
				return
			}
		}
	}
}

// ScanPage gathers one page of records, as [remora.Table.ScanPage] does rows. The
// scan must have a Limit.
func (t *Table[T]) ScanPage(ctx context.Context, scan hbase.Scan, token string) (records []T, next string, err error) {
	rows, next, err := t.table.ScanPage(ctx, t.selecting(scan), token)
	records = make([]T, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		err = t.decode(rows[i], unsafe.Pointer(&records[i]))
	}
	if err != nil {
		return nil, "", err
	}
	return records, next, nil
}

func (t *Table[T]) selecting(scan hbase.Scan) hbase.Scan {
	if len(scan.Columns) == 0 {
		scan.Columns = t.selection
	}
	return scan
}
