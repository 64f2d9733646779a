package integration

import (
	"slices"
	"strings"
	"testing"

	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
)

func TestCreateListDrop(t *testing.T) {
	client := connect(t)
	a, name := admin.New(client), tableName()
	schema := hbase.TableSchema{Name: "default:" + name, Families: []hbase.Family{{Name: "d"}}}
	listed := func() bool {
		names, err := a.ListTables(t.Context())
		must(t, err)
		return slices.Contains(names, name)
	}

	must(t, a.CreateTable(t.Context(), schema, "m", "c"))
	equal(t, "listed after create", listed(), true)
	wantErr(t, a.CreateTable(t.Context(), schema), hbase.ErrTableExists)
	table := client.Table(name)
	fill(t, table, []string{"a", "d", "z"})

	// Another client makes the table anew, under this one's cache.
	other := admin.New(connect(t))
	must(t, other.DropTable(t.Context(), name))
	must(t, other.CreateTable(t.Context(), schema, "e"))
	fill(t, table, []string{"d"})
	equal(t, "rows of the new table", scanKeys(t, table, hbase.Scan{}), []string{"d"})

	must(t, a.DisableTable(t.Context(), name))
	must(t, other.DropTable(t.Context(), name))
	equal(t, "listed after drop", listed(), false)
	wantErr(t, getFilled(t.Context(), table, "d"), hbase.ErrTableNotFound)
	wantErr(t, a.DropTable(t.Context(), name), hbase.ErrTableNotFound)
}

func TestCreateRefusesBadTables(t *testing.T) {
	a := admin.New(connect(t))
	create := func(name string, families []string, splitKeys ...string) error {
		schema := hbase.TableSchema{Name: name}
		for _, family := range families {
			schema.Families = append(schema.Families, hbase.Family{Name: family})
		}
		return a.CreateTable(t.Context(), schema, splitKeys...)
	}
	d := []string{"d"}
	wantErr(t, create("nowhere:t", d), hbase.ErrNamespaceNotFound)
	wantErr(t, create("t", d, strings.Repeat("k", 32767)), hbase.ErrTooLarge)
	for _, err := range []error{
		create("", d), create("a b", d), create("-t", d), create("t", nil), create("t", []string{"d", "d"}),
		create("t", []string{"d:q"}), create("t", []string{".d"}), create("t", d, ""), create("t", d, "k", "k"),
	} {
		wantErr(t, err, hbase.ErrInvalid)
	}
}

// The nonce makes the master answer a repeated request with the same procedure.
func TestCreateSurvivesALostReply(t *testing.T) {
	client, tap := tapped(t, viaRegistry)
	a, name := admin.New(client), tableName()
	requests := tap.onNth(1, isMethod("CreateTable"), cut)
	must(t, a.CreateTable(t.Context(), hbase.TableSchema{Name: name, Families: []hbase.Family{{Name: "d"}}}))
	equal(t, "requests", requests.Load(), 2)
	must(t, a.DropTable(t.Context(), name))
}
