package writer_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/remoratest"
	"github.com/remora-hbase/remora/writer"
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
	cluster.CreateTable("events", "d")
	dir, err := os.MkdirTemp("", "journal")
	check(err)
	defer os.RemoveAll(dir)

	w, err := writer.Open(ctx, cluster.Client(), "events", writer.Config{Journal: dir})
	check(err)
	check(w.Put(ctx, "e#1", hbase.Values{"d:kind": []byte("click")}))
	check(w.Put(ctx, "e#2", hbase.Values{"typo:kind": []byte("view")}))

	if e, ok := errors.AsType[*writer.Error](w.Close(ctx)); ok {
		for _, f := range e.Failures {
			fmt.Println(f.Mutation.Key, errors.Is(f.Err, hbase.ErrFamilyNotFound), f.SetAside)
		}
	}
	fmt.Println(w.Stats().Written, "written")
	// Output:
	// e#2 true true
	// 1 written
}
