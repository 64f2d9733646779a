package admin_test

import (
	"context"
	"fmt"
	"log"

	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/remoratest"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	cluster, err := remoratest.New(remoratest.Config{})
	check(err)
	defer cluster.Close()
	a := admin.New(cluster.Client())

	check(a.CreateNamespace(ctx, hbase.Namespace{Name: "shop"}))
	check(a.CreateTable(ctx, hbase.TableSchema{Name: "shop:orders", Families: []hbase.Family{{Name: "d"}}}, "h", "p"))
	check(a.AlterTable(ctx, "shop:orders", func(s *hbase.TableSchema) error {
		s.Families[0].MaxVersions = 3
		return nil
	}))
	check(a.CreateSnapshot(ctx, "monday", "shop:orders"))
	check(a.CloneSnapshot(ctx, "monday", "shop:copy"))
	check(a.DropTable(ctx, "shop:orders"))

	fmt.Println(a.ListTables(ctx))
	regions, err := a.Regions(ctx, "shop:copy")
	check(err)
	fmt.Println(len(regions), "regions")
	// Output:
	// [shop:copy] <nil>
	// 3 regions
}
