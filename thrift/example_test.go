package thrift_test

import (
	"context"
	"log"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/thrift"
)

func ExampleConnect() {
	ctx := context.Background()
	client, err := thrift.Connect(ctx, "hbase+thrift://localhost:9090?table_prefix=shop_")
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	// This writes to the table shop_orders.
	if err := client.Table("orders").Put(ctx, "o#1", hbase.Values{"d:total": []byte("12.50")}); err != nil {
		log.Print(err)
	}
}
