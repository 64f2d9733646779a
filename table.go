package remora

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/salted"
	"github.com/remora-hbase/remora/internal/spare"
	"github.com/remora-hbase/remora/rowkey"
)

// A Table reads and writes one table. It is safe for concurrent use. Results
// belong to the caller, and no argument is read after its call has returned.
type Table struct {
	name      string
	transport driver.Transport
}

// Name returns the name that the handle was made with.
func (t *Table) Name() string { return t.name }

// Salted returns a handle on the same table whose calls add a salt to each key, and
// take it off each result. Its scans read every bucket and merge them into order,
// so pages, counts and package typed work as on any table. A filter that tests row
// keys is refused, since the servers would show it the salt.
//
// A writer is opened by the table's name, so give it keys from [rowkey.Salt.Key].
func (t *Table) Salted(salt rowkey.Salt) *Table {
	view := *t
	view.transport = salted.Add(t.transport, salt)
	return &view
}

// Get reads the newest value of the given families and columns of a row, or of
// all if none is given. If there is no such cell it returns
// [hbase.ErrRowNotFound].
func (t *Table) Get(ctx context.Context, key string, columns ...string) (hbase.Row, error) {
	return t.Read(ctx, hbase.Get{Key: key, Columns: columns})
}

// Read is the full form of Get.
func (t *Table) Read(ctx context.Context, get hbase.Get) (hbase.Row, error) {
	row, err := t.transport.Get(ctx, t.name, get)
	if err == nil && len(row.Cells) == 0 {
		return hbase.Row{}, hbase.ErrRowNotFound
	}
	return row, err
}

// GetMany reads many rows at once, and returns them by key. A row that is not
// found is absent. If any read fails, the error wraps the first failure and the
// map holds the rows that were read.
func (t *Table) GetMany(ctx context.Context, keys []string, columns ...string) (map[string]hbase.Row, error) {
	gets := getLists.Get()
	*gets = slices.Grow(*gets, len(keys))
	for _, key := range keys {
		*gets = append(*gets, hbase.Get{Key: key, Columns: columns})
	}
	rows, err := t.ReadMany(ctx, *gets...)
	clear(*gets)
	*gets = (*gets)[:0]
	getLists.Put(gets)
	byKey := make(map[string]hbase.Row, len(rows))
	for _, row := range rows {
		if len(row.Cells) > 0 {
			byKey[row.Key] = row
		}
	}
	return byKey, err
}

var getLists spare.Pool[[]hbase.Get]

// ReadMany is the full form of GetMany. rows[i] answers gets[i], and has no cells
// if the row was not found or the read failed.
func (t *Table) ReadMany(ctx context.Context, gets ...hbase.Get) (rows []hbase.Row, err error) {
	rows, errs := t.transport.GetMany(ctx, t.name, gets)
	var failed failures
	for i, err := range errs {
		failed.add(i, err)
	}
	return rows, failed.err("gets", len(gets))
}

// Exists reports whether Get would find the row, without fetching it.
func (t *Table) Exists(ctx context.Context, key string, columns ...string) (bool, error) {
	return t.transport.Exists(ctx, t.name, hbase.Get{Key: key, Columns: columns})
}

// Put writes values to a row, atomically. A put whose reply is lost is sent
// again, which can leave a second version of the same values.
func (t *Table) Put(ctx context.Context, key string, values hbase.Values) error {
	return t.Apply(ctx, hbase.NewPut(key).SetAll(values))
}

// Delete removes every version of the given families and columns of a row, or
// the whole row if none is given. Deleting what is not there succeeds.
func (t *Table) Delete(ctx context.Context, key string, columns ...string) error {
	return t.Apply(ctx, hbase.NewDelete(key, columns...))
}

// Apply is the full form of Put and Delete. It takes any mutation; for the new
// values of an increment or an append, use Mutate.
func (t *Table) Apply(ctx context.Context, m *hbase.Mutation) error {
	if _, err := t.Mutate(ctx, m); !errors.Is(err, hbase.ErrValueLost) {
		return err
	}
	return nil
}

// Mutate is Apply, and returns the new values of an increment or an append.
func (t *Table) Mutate(ctx context.Context, m *hbase.Mutation) (hbase.Row, error) {
	return t.transport.Mutate(ctx, t.name, m)
}

// Batch applies mutations under one deadline. Each succeeds or fails by itself,
// and results[i] answers mutations[i]. If any fails, the error wraps the first
// failure, and matches [hbase.ErrOutcomeUnknown] if any does.
//
// Mutations of one row take effect in order, though consecutive writes of one
// column may leave only the last as a version. Different rows have no order.
func (t *Table) Batch(ctx context.Context, mutations ...*hbase.Mutation) ([]hbase.Result, error) {
	results := t.transport.MutateMany(ctx, t.name, mutations)
	var failed failures
	for i, result := range results {
		failed.add(i, result.Err)
	}
	return results, failed.err("mutations", len(mutations))
}

// failures sums up the errors of a call with many parts.
type failures struct {
	count, index int
	first        error
	unknown      bool
}

func (f *failures) add(index int, err error) {
	if err == nil {
		return
	}
	if f.count++; f.count == 1 {
		f.index, f.first = index, err
	}
	f.unknown = f.unknown || errors.Is(err, hbase.ErrOutcomeUnknown)
}

func (f *failures) err(parts string, total int) error {
	if f.count == 0 {
		return nil
	}
	err := fmt.Errorf("%d of %d %s failed, the first at index %d: %w", f.count, total, parts, f.index, f.first)
	if f.unknown && !errors.Is(err, hbase.ErrOutcomeUnknown) {
		err = fmt.Errorf("%w; for a later one, %w", err, hbase.ErrOutcomeUnknown)
	}
	return err
}
