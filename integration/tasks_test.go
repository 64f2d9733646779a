package integration

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/jbytes"
	"github.com/remora-hbase/remora/rowkey"
	"github.com/remora-hbase/remora/typed"
)

func TestSaltedTableActsAsAPlainOne(t *testing.T) {
	salt, ctx := rowkey.MustSalt(20), t.Context()
	raw, keys := newTable(t, "\x07"), numbered(0, 200, 1)
	table := raw.Salted(rowkey.MustSalt(3)).Salted(salt)
	puts := fillers(keys)
	_, err := table.Batch(ctx, puts...)
	must(t, err)
	equal(t, "the caller's mutations", puts, fillers(keys))
	var stored []string
	for _, key := range keys {
		stored = append(stored, salt.Key(key))
	}
	equal(t, "stored keys", scanKeys(t, raw, hbase.Scan{}), slices.Sorted(slices.Values(stored)))

	must(t, getFilled(ctx, table, keys[5]))
	rows, err := table.GetMany(ctx, []string{keys[1], "none"})
	must(t, errors.Join(err, checkFilled(rows[keys[1]], keys[1])))
	exists, err := table.Exists(ctx, keys[2])
	equal(t, fmt.Sprint("exists, with ", err), exists, true)
	equal(t, "a reverse range", scanKeys(t, table, hbase.Scan{Start: keys[12], Stop: keys[9], Reverse: true}), []string{keys[12], keys[11], keys[10]})

	var paged []string
	for token, first := "", true; first || token != ""; first = false {
		var page []hbase.Row
		page, token, err = table.ScanPage(ctx, hbase.Scan{Prefix: "00001", Limit: 33}, token)
		must(t, err)
		paged = append(paged, keysOf(page)...)
	}
	equal(t, "pages", paged, keys[100:])

	row, err := table.Mutate(ctx, hbase.NewIncrement("n").Add("d:n", 2))
	equal(t, fmt.Sprint("the increment's key, with ", err), row.Key, "n")
	applied, err := table.CheckAndMutate(ctx, hbase.IfEqual("d:n", jbytes.Int64(2)), hbase.NewDelete("n"))
	equal(t, fmt.Sprint("applied, with ", err), applied, true)
	deleted, err := table.DeletePrefix(ctx, "00001")
	equal(t, fmt.Sprint("deleted, with ", err), deleted, 100)
	equal(t, "what is left", scanKeys(t, table, hbase.Scan{}), keys[:100])

	wantErr(t, table.Put(ctx, "", values("d:q=v")), hbase.ErrInvalid)
	_, err = table.Count(ctx, hbase.Scan{Filter: filter.And(filter.KeyOnly(), &filter.PrefixFilter{Prefix: "0"})})
	wantErr(t, err, hbase.ErrInvalid)
	if _, err := raw.Salted(rowkey.MustSalt(7)).Count(ctx, hbase.Scan{}); err == nil {
		t.Error("a scan with the wrong number of buckets passed")
	}
}

func TestDeletePrefix(t *testing.T) {
	table, keys := newTable(t, "0001500"), numbered(0, 4500, 1)
	fill(t, table, append(keys, "1", "\xff", "\xff\xff"))
	_, err := table.DeletePrefix(t.Context(), "")
	wantErr(t, err, hbase.ErrInvalid)
	for prefix, want := range map[string]int64{"0": 4500, "\xff": 2, "none": 0} {
		deleted, err := table.DeletePrefix(t.Context(), prefix)
		must(t, err)
		equal(t, "rows deleted", deleted, want)
	}
	equal(t, "what is left", scanKeys(t, table, hbase.Scan{}), []string{"1"})
}

func TestEnsureTable(t *testing.T) {
	namespace, a := "ns"+tableName(), newAdmin(t)
	schema := hbase.TableSchema{Name: namespace + ":t", Families: []hbase.Family{{Name: "d", TTL: time.Hour}}}
	t.Cleanup(func() { must(t, a.DropNamespace(context.Background(), namespace)) })
	dropLater(t, schema.Name)
	together(t, 3, func(int) error {
		if err := a.EnsureTable(t.Context(), schema, "m"); err != nil {
			return err
		}
		_, err := connect(t).Table(schema.Name).Increment(t.Context(), "r", "d:n", 1)
		return err
	})
	must(t, a.EnsureTable(t.Context(), schema))
	equal(t, "the counter", readCells(t, connect(t).Table(schema.Name), hbase.Get{Key: "r"}), "d:n="+string(jbytes.Int64(3)))
	schema.Families = append(schema.Families, hbase.Family{Name: "e"})
	wantErr(t, a.EnsureTable(t.Context(), schema), hbase.ErrFamilyNotFound)
}

func TestTypedUpdateLosesNothing(t *testing.T) {
	type device struct {
		Site    string            `hbase:",key"`
		Number  int               `hbase:",key"`
		Edits   int32             `hbase:"d:edits"`
		Count   int64             `hbase:"d:count"`
		Version int64             `hbase:"d:v"`
		Raw     []byte            `hbase:"d:raw,omitempty"`
		Tags    map[string]string `hbase:"e"`
	}
	raw, ctx := newTable(t), t.Context()
	devices, err := typed.NewTable[device](raw)
	must(t, err)
	key := rowkey.New().Text("north").Int64(-7).String()
	together(t, 8, func(int) error {
		_, err := devices.Update(ctx, key, "d:v", func(d *device) error {
			d.Edits++
			d.Raw, d.Tags = []byte("a"), map[string]string{"old": "1"}
			return nil
		})
		return err
	})
	_, err = devices.Update(ctx, key, "d:v", func(d *device) error {
		d.Raw[0], d.Tags, d.Version = 'b', map[string]string{"new": "2"}, 1
		_, err := raw.Increment(ctx, key, "d:count", 5)
		return err
	})
	must(t, err)
	got, err := devices.Get(ctx, key)
	must(t, err)
	equal(t, "the record", got, device{"north", -7, 8, 5, max(got.Version, 2), []byte("b"), map[string]string{"new": "2"}})

	_, err = devices.Update(ctx, key, "d:v", func(d *device) error {
		d.Number++
		return nil
	})
	if _, ok := errors.AsType[*typed.FieldError](err); !ok {
		t.Errorf("changing the key gave %v", err)
	}
}
