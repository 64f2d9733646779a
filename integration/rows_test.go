package integration

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/faultproxy"
)

func values(cells string) hbase.Values {
	v := hbase.Values{}
	for cell := range strings.FieldsSeq(cells) {
		column, value, _ := strings.Cut(cell, "=")
		v[column] = []byte(value)
	}
	return v
}

const sampleRow = "d:=0 d:a=1 d:b:c=2 d:empty= e:a=3"

func TestGetSelectsColumns(t *testing.T) {
	table := newTable(t)
	must(t, table.Put(t.Context(), "r", values(sampleRow)))
	for columns, want := range map[string]string{
		"":          sampleRow,
		"d":         "d:=0 d:a=1 d:b:c=2 d:empty=",
		"d:":        "d:=0",
		"d:b:c":     "d:b:c=2",
		"e d:a d:a": "d:a=1 e:a=3",
		"d d:a":     "d:=0 d:a=1 d:b:c=2 d:empty=",
		"d:a d":     "d:=0 d:a=1 d:b:c=2 d:empty=",
		"d:none":    "",
	} {
		get := hbase.Get{Key: "r", Columns: strings.Fields(columns)}
		equal(t, "get of "+columns, readCells(t, table, get), want)

		exists, err := table.Exists(t.Context(), "r", get.Columns...)
		must(t, err)
		equal(t, "exists of "+columns, exists, want != "")

		rows, err := scanRows(t.Context(), table, hbase.Scan{Columns: get.Columns})
		must(t, err)
		equal(t, "scan of "+columns, cellsOf(append(rows, hbase.Row{})[0]), want)
	}
	_, err := table.Get(t.Context(), "other")
	wantErr(t, err, hbase.ErrRowNotFound)
}

func TestDeleteTellsFamilyFromColumn(t *testing.T) {
	table := newTable(t)
	for columns, want := range map[string]string{
		"":        "",
		"d":       "e:a=3",
		"d:":      "d:a=1 d:b:c=2 d:empty= e:a=3",
		"d:a e":   "d:=0 d:b:c=2 d:empty=",
		"d:other": sampleRow,
	} {
		key := "delete " + columns
		must(t, table.Put(t.Context(), key, values(sampleRow)))
		must(t, table.Delete(t.Context(), key, strings.Fields(columns)...))
		equal(t, key, readCells(t, table, hbase.Get{Key: key, Versions: 3}), want)
	}
}

func TestGetManyAnswersByKey(t *testing.T) {
	table := newTable(t, numbered(2000, 10000, 2000)...)
	stored := numbered(0, 10000, 2)
	fill(t, table, stored)

	rows, err := table.GetMany(t.Context(), append(numbered(0, 10000, 1), stored[0]))
	must(t, err)
	equal(t, "rows found", len(rows), len(stored))
	for _, key := range stored {
		must(t, checkFilled(rows[key], key))
	}

	rows, err = table.GetMany(t.Context(), []string{stored[0], "", stored[1]})
	wantErr(t, err, hbase.ErrInvalid)
	equal(t, "rows found beside a bad key", len(rows), 2)

	rows, err = table.GetMany(t.Context(), nil)
	must(t, err)
	equal(t, "rows found for no keys", len(rows), 0)
}

// A reply that passes the server's size cap leaves actions unanswered.
func TestGetManyOfLargeRows(t *testing.T) {
	name := createTable(t)
	table := connect(t, func(cfg *remora.Config) { cfg.Attempts = 1 }).Table(name)
	keys := numbered(0, 12, 1)
	large := func(key string) []byte { return bytes.Repeat([]byte(key), 5<<20/len(key)) }
	for _, key := range keys {
		must(t, connect(t).Table(name).Put(t.Context(), key, hbase.Values{"d:v": large(key)}))
	}
	rows, err := table.GetMany(t.Context(), keys)
	must(t, err)
	for _, key := range keys {
		if value, _ := rows[key].Value("d:v"); !bytes.Equal(value, large(key)) {
			t.Errorf("row %s has %d bytes that are not the ones written", key, len(value))
		}
	}
}

func TestBatchAnswersEachMutation(t *testing.T) {
	table := newTable(t, "m")
	fill(t, table, []string{"gone"})
	x := []byte("x")
	results, err := table.Batch(t.Context(),
		hbase.NewPut("a").Set("d:q", x),
		hbase.NewPut("b").Set("nope:q", x),
		hbase.NewPut("").Set("d:q", x),
		hbase.NewDelete("gone"),
		nil,
		hbase.NewPut("z").Set("d:1", x),
		hbase.NewPut("z").Set("nope:2", x),
		hbase.NewPut("z").Set("d:3", x),
		hbase.NewPut("z").Set("bare", x),
		hbase.NewPut("z").Set("d:5", x),
	)
	wantErr(t, err, hbase.ErrFamilyNotFound)
	for i, want := range []error{
		nil, hbase.ErrFamilyNotFound, hbase.ErrInvalid, nil, hbase.ErrInvalid,
		nil, hbase.ErrFamilyNotFound, nil, hbase.ErrInvalid, nil,
	} {
		if !errors.Is(results[i].Err, want) || errors.Is(results[i].Err, hbase.ErrOutcomeUnknown) {
			t.Errorf("mutation %d: got %v, want %v", i, results[i].Err, want)
		}
	}
	equal(t, "rows", scanKeys(t, table, hbase.Scan{}), []string{"a", "z"})
	equal(t, "row z", readCells(t, table, hbase.Get{Key: "z"}), "d:1=x d:3=x d:5=x")
}

// W3: HBase itself loses a put that follows a delete within a millisecond.
func TestLaterWriteWins(t *testing.T) {
	table := newTable(t)
	put := func(key, value string) *hbase.Mutation { return hbase.NewPut(key).Set("d:v", []byte(value)) }
	for i := range 200 {
		key, value := fmt.Sprint("calls", i), fmt.Sprint(i)
		must(t, table.Delete(t.Context(), key))
		must(t, table.Apply(t.Context(), put(key, value)))
		equal(t, "a put after a delete", readCells(t, table, hbase.Get{Key: key}), "d:v="+value)
		must(t, table.Apply(t.Context(), put(key, value)))
		must(t, table.Delete(t.Context(), key, "d:v"))
		equal(t, "a delete after a put", readCells(t, table, hbase.Get{Key: key}), "")
	}

	var batch []*hbase.Mutation
	for i := range 5000 {
		batch = append(batch, put("overwritten", fmt.Sprint(i)))
	}
	batch = append(batch,
		put("back", "1"), hbase.NewDelete("back"), put("back", "2"),
		hbase.NewDelete("gone", "d"), put("gone", "1"), hbase.NewDelete("gone", "e"), hbase.NewDelete("gone"))
	_, err := table.Batch(t.Context(), batch...)
	must(t, err)
	for key, want := range map[string]string{"overwritten": "d:v=4999", "back": "d:v=2", "gone": ""} {
		equal(t, key, readCells(t, table, hbase.Get{Key: key}), want)
	}
}

func TestHopelessCallsFailAtOnce(t *testing.T) {
	client := connect(t)
	table, missing := client.Table(createTable(t, "m")), client.Table("missing")
	warm := client.Table(createTable(t, "m"))
	fill(t, warm, []string{"a", "z"})
	must(t, newAdmin(t).DisableTable(t.Context(), warm.Name()))
	cold := connect(t).Table(warm.Name())

	ctx, small := t.Context(), values("d:q=v")
	scan := func(table *remora.Table, scan hbase.Scan) error {
		_, err := scanRows(ctx, table, scan)
		return err
	}
	many := func(table *remora.Table) error {
		_, err := table.GetMany(ctx, []string{"a", "z"})
		return err
	}
	_, getFamily := table.Get(ctx, "r", "nope")
	coldWrite := func() error { return cold.Put(ctx, "a", small) }
	if via != nil && !atLeast("2") { // that Thrift server tries such a put for minutes itself
		coldWrite = func() error { return getFilled(ctx, cold, "a") }
	}
	for name, c := range map[string]struct{ got, want error }{
		"get, no table":       {getFilled(ctx, missing, "r"), hbase.ErrTableNotFound},
		"get, no namespace":   {getFilled(ctx, client.Table("no:table"), "r"), hbase.ErrTableNotFound},
		"get many, no table":  {many(missing), hbase.ErrTableNotFound},
		"put, no table":       {missing.Put(ctx, "r", small), hbase.ErrTableNotFound},
		"scan, no table":      {scan(missing, hbase.Scan{Reverse: true}), hbase.ErrTableNotFound},
		"illegal table":       {getFilled(ctx, client.Table("a,b"), "r"), hbase.ErrInvalid},
		"get, no family":      {getFamily, hbase.ErrFamilyNotFound},
		"put, no family":      {table.Put(ctx, "r", values("nope:q=v")), hbase.ErrFamilyNotFound},
		"delete, no family":   {table.Delete(ctx, "r", "nope"), hbase.ErrFamilyNotFound},
		"scan, no family":     {scan(table, hbase.Scan{Columns: []string{"nope"}}), hbase.ErrFamilyNotFound},
		"get, disabled":       {getFilled(ctx, warm, "a"), hbase.ErrTableDisabled},
		"get many, disabled":  {many(warm), hbase.ErrTableDisabled},
		"put, disabled, cold": {coldWrite(), hbase.ErrTableDisabled},
		"scan, disabled":      {scan(warm, hbase.Scan{}), hbase.ErrTableDisabled},
		"empty key":           {table.Put(ctx, "", small), hbase.ErrInvalid},
		"long key":            {getFilled(ctx, table, strings.Repeat("k", 32768)), hbase.ErrTooLarge},
		"empty put":           {table.Put(ctx, "r", nil), hbase.ErrInvalid},
		"oversized cell":      {table.Put(ctx, "r", hbase.Values{"d:q": make([]byte, 10<<20)}), hbase.ErrTooLarge},
		"backwards range":     {scan(table, hbase.Scan{Start: "z", Stop: "a"}), hbase.ErrInvalid},
	} {
		// A cached location costs one attempt, to learn that it is no good.
		if !errors.Is(c.got, c.want) || details(t, c.got).Attempts > 2 || errors.Is(c.got, hbase.ErrOutcomeUnknown) {
			t.Errorf("%s: got %v, want %v at once", name, c.got, c.want)
		}
	}

	must(t, newAdmin(t).EnableTable(ctx, warm.Name()))
	must(t, getFilled(ctx, warm, "a"))
}

func TestLargestCellIsTheServers(t *testing.T) {
	name := createTable(t)
	const largest = 10<<20 - 24 - len("r") - len("d") - len("q")
	put := func(client *remora.Client, size int) error {
		return client.Table(name).Put(t.Context(), "r", hbase.Values{"d:q": make([]byte, size)})
	}
	must(t, put(connect(t), largest))
	wantErr(t, put(connect(t), largest+1), hbase.ErrTooLarge)

	err := put(connect(t, func(cfg *remora.Config) { cfg.MaxCellSize = -1 }), largest+1)
	if !atLeast("1.4") { // it has no limit
		must(t, err)
	} else if _, fromServer := errors.AsType[*hbase.ServerError](err); !fromServer || details(t, err).Attempts != 1 {
		t.Errorf("got %v, want the server's refusal at once", err)
	}
}

func TestLoneCallsAreNeverMerged(t *testing.T) {
	client, tap := tapped(t)
	table := client.Table(createTable(t, "m"))
	multis := tap.count(isMulti)
	for _, key := range numbered(0, 100, 1) {
		must(t, table.Put(t.Context(), key, hbase.Values{"d:v": valueOf(key)}))
		must(t, getFilled(t.Context(), table, key))
	}
	equal(t, "Multis", multis.Load(), 0)
}

func TestBacklogIsMerged(t *testing.T) {
	name := createTable(t, numbered(500, 4000, 500)...)
	keys := numbered(0, 4000, 1)
	for _, disabled := range []bool{false, true} {
		client, tap := tapped(t, func(cfg *remora.Config) { cfg.DisableMerging = disabled })
		table := client.Table(name)
		requests := tap.count(func(e *faultproxy.Exchange) bool {
			return e.Method() == "Get" || e.Method() == "Mutate" || isMulti(e)
		})
		together(t, len(keys), func(i int) error {
			if err := table.Put(t.Context(), keys[i], hbase.Values{"d:v": valueOf(keys[i])}); err != nil {
				return err
			}
			return getFilled(t.Context(), table, keys[i])
		})
		if calls, got := 2*len(keys), int(requests.Load()); disabled && got < calls || !disabled && got > calls/2 {
			t.Errorf("with DisableMerging %v, %d calls made %d requests", disabled, calls, got)
		}
	}
}

func TestCloseEndsCalls(t *testing.T) {
	client, tap := tapped(t)
	table := client.Table(createTable(t))
	fill(t, table, []string{"r"})
	tap.onNth(1, isMethod("Get"), func(*faultproxy.Exchange) faultproxy.Verdict {
		go client.Close()
		return faultproxy.Lose
	})
	wantErr(t, getFilled(context.Background(), table, "r"), hbase.ErrClosed)

	client.Close()
	wantErr(t, table.Delete(t.Context(), "r"), hbase.ErrClosed)
	wantErr(t, getFilled(t.Context(), client.Table("other"), "r"), hbase.ErrClosed)
	_, err := scanRows(t.Context(), table, hbase.Scan{})
	wantErr(t, err, hbase.ErrClosed)
}
