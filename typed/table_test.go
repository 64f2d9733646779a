package typed_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/netip"
	"reflect"
	"testing"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/jbytes"
	"github.com/remora-hbase/remora/remoratest"
	"github.com/remora-hbase/remora/typed"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	type User struct {
		ID     string `hbase:",key"`
		Name   string `hbase:"d:name"`
		Visits int64  `hbase:"d:visits"`
	}
	ctx := context.Background()
	cluster, err := remoratest.New(remoratest.Config{})
	check(err)
	defer cluster.Close()

	users, err := typed.NewTable[User](cluster.CreateTable("users", "d"))
	check(err)
	check(users.Put(ctx, User{"u#1", "Ada", 3}))
	_, err = users.PutMany(ctx, []User{{"u#2", "Grace", 1}, {"u#3", "Edsger", 0}})
	check(err)

	fmt.Println(users.Get(ctx, "u#1"))
	for user, err := range users.Scan(ctx, hbase.Scan{Start: "u#2"}) {
		check(err)
		fmt.Println(user.Name)
	}
	// Output:
	// {u#1 Ada 3} <nil>
	// Grace
	// Edsger
}

type everything struct {
	Key   string            `hbase:",key"`
	Flag  bool              `hbase:"d:a"`
	Short *int16            `hbase:"d:b"`
	Long  uint64            `hbase:"d:c"`
	At    time.Time         `hbase:"d:d"`
	Price jbytes.Decimal    `hbase:"d:e"`
	List  []int             `hbase:"d:f,json"`
	Rest  map[string]string `hbase:"m"`
}

func FuzzDecode(f *testing.F) {
	table, err := typed.NewTable[everything](new(remora.Table))
	check(err)
	for column := range byte(8) {
		for _, value := range []string{"", "\x01", "\x00\x01", "\x00\x00\x00\x00\x00\x00\x00\x01", "[1]"} {
			f.Add(column, []byte(value))
		}
	}
	f.Fuzz(func(t *testing.T, column byte, value []byte) {
		cell := hbase.Cell{Family: "dddddd_m"[column%8:][:1], Qualifier: string(rune('a' + column%8)), Value: value}
		record, err := table.Decode(hbase.Row{Key: "k", Cells: []hbase.Cell{cell}})
		if e, ok := errors.AsType[*typed.FieldError](err); err != nil && (!ok || e.Key != "k" || e.Column != cell.Column()) {
			t.Fatalf("%q does not name the row and %s", err, cell.Column())
		} else if err == nil && (record.Key != "k" || cell.Family == "_" && !reflect.DeepEqual(record, everything{Key: "k"})) {
			t.Fatalf("%+v was read as %+v", cell, record)
		}
	})
}

func ExampleNewCodec() {
	type Host struct {
		Name string     `hbase:",key"`
		Addr netip.Addr `hbase:"d:addr"`
	}
	addresses := typed.NewCodec("", netip.Addr.MarshalBinary, func(b []byte) (addr netip.Addr, err error) {
		err = addr.UnmarshalBinary(b)
		return addr, err
	})
	cluster, err := remoratest.New(remoratest.Config{})
	check(err)
	defer cluster.Close()
	hosts, err := typed.NewTable[Host](cluster.CreateTable("hosts", "d"), addresses)
	check(err)

	ctx := context.Background()
	check(hosts.Put(ctx, Host{"gate", netip.MustParseAddr("192.0.2.1")}))
	host, err := hosts.Get(ctx, "gate")
	check(err)
	row, err := hosts.Untyped().Get(ctx, "gate")
	check(err)
	fmt.Printf("%v %d\n", host.Addr, row.Cells[0].Value)
	// Output: 192.0.2.1 [192 0 2 1]
}
