package remora_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/remoratest"
)

var ctx = context.Background()

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// exampleUsers returns a table of three users, on a cluster in memory.
func exampleUsers() (_ *remora.Table, stop func()) {
	cluster, err := remoratest.New(remoratest.Config{})
	check(err)
	users := cluster.CreateTable("users", "d")
	for key, name := range map[string]string{"u#1": "Ada", "u#2": "Grace", "u#3": "Edsger"} {
		check(users.Put(ctx, key, hbase.Values{"d:name": []byte(name)}))
	}
	return users, cluster.Close
}

func ExampleConnect() {
	cluster, err := remoratest.New(remoratest.Config{})
	check(err)
	defer cluster.Close()

	client, err := remora.Connect(ctx, cluster.URL()+"?timeout=5s")
	check(err)
	defer client.Close()
	_, err = client.Table("users").Get(ctx, "u#1")
	fmt.Println(errors.Is(err, hbase.ErrTableNotFound))
	// Output: true
}

func ExampleTable_Get() {
	users, stop := exampleUsers()
	defer stop()

	row, err := users.Get(ctx, "u#1", "d:name")
	check(err)
	name, _ := row.Value("d:name")
	_, err = users.Get(ctx, "u#9")
	fmt.Printf("%s, %v\n", name, err)
	// Output: Ada, row not found
}

func ExampleTable_GetMany() {
	users, stop := exampleUsers()
	defer stop()

	rows, err := users.GetMany(ctx, []string{"u#1", "u#2", "u#9"})
	check(err)
	fmt.Printf("%d rows, %s\n", len(rows), rows["u#2"].Values())
	// Output: 2 rows, map[d:name:Grace]
}

func ExampleTable_Put() {
	users, stop := exampleUsers()
	defer stop()

	check(users.Put(ctx, "u#4", hbase.Values{"d:name": []byte("Barbara"), "d:city": []byte("Boston")}))
	fmt.Println(users.Exists(ctx, "u#4", "d:city"))
	// Output: true <nil>
}

func ExampleTable_Delete() {
	users, stop := exampleUsers()
	defer stop()

	check(users.Delete(ctx, "u#1"))
	fmt.Println(users.Exists(ctx, "u#1"))
	// Output: false <nil>
}

func ExampleTable_Batch() {
	users, stop := exampleUsers()
	defer stop()

	results, _ := users.Batch(ctx, hbase.NewDelete("u#1"), hbase.NewPut("u#2").Set("typo:name", nil))
	fmt.Println(results[0].Err, errors.Is(results[1].Err, hbase.ErrFamilyNotFound))
	// Output: <nil> true
}

func ExampleTable_Scan() {
	users, stop := exampleUsers()
	defer stop()

	for row, err := range users.Scan(ctx, hbase.Scan{Prefix: "u#", Reverse: true, Limit: 2}) {
		check(err)
		fmt.Printf("%s %s\n", row.Key, row.Values())
	}
	// Output:
	// u#3 map[d:name:Edsger]
	// u#2 map[d:name:Grace]
}

func ExampleTable_ScanPage() {
	users, stop := exampleUsers()
	defer stop()

	first, token, err := users.ScanPage(ctx, hbase.Scan{Limit: 2}, "")
	check(err)
	second, token, err := users.ScanPage(ctx, hbase.Scan{Limit: 2}, token)
	check(err)
	fmt.Println(len(first), second[0].Key, token == "")
	// Output: 2 u#3 true
}

func ExampleTable_Count() {
	users, stop := exampleUsers()
	defer stop()

	fmt.Println(users.Count(ctx, hbase.Scan{Filter: filter.Column("d:name", filter.Equal, filter.Substring("a"))}))
	// Output: 2 <nil>
}

func ExampleTable_Increment() {
	users, stop := exampleUsers()
	defer stop()

	fmt.Println(users.Increment(ctx, "u#1", "d:visits", 5))
	fmt.Println(users.IncrementMany(ctx, "u#1", map[string]int64{"d:visits": 1, "d:credit": -3}))
	// Output:
	// 5 <nil>
	// map[d:credit:-3 d:visits:6] <nil>
}

func ExampleTable_Append() {
	users, stop := exampleUsers()
	defer stop()

	name, err := users.Append(ctx, "u#1", "d:name", []byte(" Lovelace"))
	check(err)
	fmt.Println(string(name))
	// Output: Ada Lovelace
}

func ExampleTable_Atomic() {
	users, stop := exampleUsers()
	defer stop()

	_, err := users.Atomic(ctx, hbase.NewDelete("u#1", "d:name"), hbase.NewPut("u#1").Set("d:alias", []byte("AAL")))
	check(err)
	row, err := users.Get(ctx, "u#1")
	check(err)
	fmt.Printf("%s\n", row.Values())
	// Output: map[d:alias:AAL]
}

func ExampleTable_CheckAndMutate() {
	users, stop := exampleUsers()
	defer stop()

	for _, key := range []string{"u#1", "u#4"} {
		fmt.Println(users.CheckAndMutate(ctx, hbase.IfAbsent("d:name"), hbase.NewPut(key).Set("d:name", []byte("Barbara"))))
	}
	// Output:
	// false <nil>
	// true <nil>
}

func ExampleTable_Update() {
	users, stop := exampleUsers()
	defer stop()

	name, err := users.Update(ctx, "u#2", "d:name", func(old []byte) ([]byte, error) {
		return append([]byte("Admiral "), old...), nil
	})
	check(err)
	fmt.Println(string(name))
	// Output: Admiral Grace
}
