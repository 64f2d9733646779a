package typed

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"unsafe"

	"github.com/remora-hbase/remora/hbase"
)

var errKeyChanged = errors.New("an update cannot change the key")

// Update reads a record, has change edit it, and writes it back unless another
// Update got in first, in which case it starts again. It returns the edited record.
// A missing row is a record that has only its key. An error from change is returned
// as it is, and nothing is written.
//
// Only the columns that changed are written or deleted, so a counter that others
// increment meanwhile keeps its count. The row's version is kept in versionColumn,
// as [remora.Table.UpdateRow] says. T needs no field for it.
func (t *Table[T]) Update(ctx context.Context, key, versionColumn string, change func(*T) error) (T, error) {
	var record, zero T
	err := t.table.UpdateRow(ctx, key, versionColumn, func(row hbase.Row) (_ []*hbase.Mutation, err error) {
		if record, err = t.Decode(row); err != nil {
			return nil, err
		}
		old, _, err := t.encode(unsafe.Pointer(&record))
		if err != nil {
			return nil, err
		}
		before := hbase.Values{}
		for _, e := range old.Edits {
			before[e.Column] = bytes.Clone(e.Value) // change can edit a field's bytes in place
		}
		if err := change(&record); err != nil {
			return nil, err
		}
		put, _, err := t.encode(unsafe.Pointer(&record))
		if err != nil {
			return nil, err
		} else if put.Key != old.Key {
			return nil, &FieldError{Key: key, Field: t.key.name, Err: errKeyChanged}
		}
		return difference(key, versionColumn, before, put.Edits), nil
	})
	if err != nil {
		return zero, err
	}
	return record, nil
}

// difference returns the mutations that take a row from one set of values to another.
func difference(key, versionColumn string, before hbase.Values, after []hbase.Edit) []*hbase.Mutation {
	put, remove := hbase.NewPut(key), hbase.NewDelete(key)
	for _, e := range after {
		if old, had := before[e.Column]; e.Column != versionColumn && (!had || !bytes.Equal(old, e.Value)) {
			put.Set(e.Column, e.Value)
		}
		delete(before, e.Column)
	}
	delete(before, versionColumn)
	for column := range before {
		remove.Edits = append(remove.Edits, hbase.Edit{Column: column})
	}
	return slices.DeleteFunc([]*hbase.Mutation{put, remove}, func(m *hbase.Mutation) bool { return len(m.Edits) == 0 })
}
