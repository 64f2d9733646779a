package prefix_test

import (
	"slices"
	"testing"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/remoratest"
)

func TestPrefixIsAddedAndTakenOff(t *testing.T) {
	for _, c := range []struct{ prefix, name, full string }{
		{"app_", "t", "app_t"}, {"app_", "ns:t", "ns:app_t"}, {"ns:", "t", "ns:t"}, {"ns:app_", "t", "ns:app_t"}, {"default:app_", "t", "app_t"},
	} {
		check := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatalf("%+v: %v", c, err)
			}
		}
		cluster, ctx := remoratest.Start(t, remoratest.Config{}), t.Context()
		check(admin.New(cluster.Client()).CreateNamespace(ctx, hbase.Namespace{Name: "ns"}))
		cluster.CreateTable("other", "d")
		cfg := cluster.ClientConfig()
		cfg.TablePrefix = c.prefix
		client, err := remora.ConnectConfig(ctx, cfg)
		check(err)
		defer client.Close()

		a, table := admin.New(client), client.Table(c.name)
		check(a.CreateTable(ctx, hbase.TableSchema{Name: c.name, Families: []hbase.Family{{Name: "d"}}}))
		check(a.AlterTable(ctx, c.name, func(s *hbase.TableSchema) error { return s.Family("d").Set("VERSIONS", "2") }))
		check(client.Warm(ctx, c.name))
		check(table.Put(ctx, "r", hbase.Values{"d:q": nil}))
		_, err = cluster.Client().Table(c.full).Get(ctx, "r")
		check(err)
		rows, err := table.Count(ctx, hbase.Scan{})
		check(err)
		listed, err := a.ListTables(ctx)
		check(err)
		check(a.DropTable(ctx, c.name))
		left, err := admin.New(cluster.Client()).ListTables(ctx)
		check(err)
		if rows != 1 || !slices.Equal(listed, []string{c.name}) || !slices.Equal(left, []string{"other"}) {
			t.Errorf("%+v: %d rows; listed %q; left %q", c, rows, listed, left)
		}
	}
}
