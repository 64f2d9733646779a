package remoratest_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/remoratest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func ExampleCluster_Inject() {
	cluster, err := remoratest.New(remoratest.Config{}) // in a test, use Start
	if err != nil {
		log.Fatal(err)
	}
	defer cluster.Close()
	counters := cluster.CreateTable("counters", "d")

	// The server applies the increment, and hangs up in place of answering.
	writes := cluster.Inject(remoratest.Fault{Calls: remoratest.Writes, Times: 1, CutConnection: true})
	fmt.Println(counters.Apply(context.Background(), hbase.NewIncrement("page").Add("d:views", 1)), writes.Matched())
	fmt.Println(counters.Increment(context.Background(), "page", "d:views", 0))
	// Output:
	// <nil> 2
	// 1 <nil>
}

func wantErr(t *testing.T, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("%s: got %v, want %v", what, err, want)
	}
}

func TestFaultsOnAFakeClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cluster := remoratest.Start(t, remoratest.Config{InMemory: true})
		table := cluster.CreateTable("t", "d")
		get := func() error {
			_, err := table.Get(t.Context(), "r")
			return err
		}
		put := hbase.NewPut("r").Set("d:q", nil)
		put.TTL = time.Hour
		wantErr(t, "put", table.Apply(t.Context(), put), nil)

		denied := cluster.Inject(remoratest.Fault{Skip: 1, Exception: remoratest.AccessDenied})
		wantErr(t, "skipped", get(), nil)
		wantErr(t, "denied", get(), hbase.ErrAccessDenied)
		denied.Remove()

		server := cluster.ServerOf("t", "r")
		thaw := cluster.FreezeServer(server)
		if err := get(); err == nil {
			t.Fatal("a frozen server answered")
		}
		thaw()
		cluster.StopServer(server)
		wantErr(t, "after a crash", get(), nil)
		cluster.StartServer(server)
		cluster.MoveRegion("t", "r")
		cluster.CloseConnections()
		wantErr(t, "after a move", get(), nil)
		if now := cluster.ServerOf("t", "r"); now != server {
			t.Errorf("the region is on server %d, want %d", now, server)
		}

		cluster.AdvanceClock(time.Hour)
		wantErr(t, "after its TTL", get(), hbase.ErrRowNotFound)
	})
}

func TestRefusesByName(t *testing.T) {
	table := remoratest.Start(t, remoratest.Config{}).CreateTable("t", "d")
	_, err := table.Read(t.Context(), hbase.Get{Key: "r", Filter: filter.CustomFilter{Class: "com.example.Mine"}})
	if err == nil || !strings.Contains(err.Error(), "com.example.Mine") {
		t.Errorf("got %v, want an error that names the filter", err)
	}
}

func BenchmarkStartToFirstWrite(b *testing.B) {
	for b.Loop() {
		cluster, err := remoratest.New(remoratest.Config{})
		if err == nil {
			err = cluster.CreateTable("t", "d").Put(b.Context(), "r", hbase.Values{"d:q": nil})
			cluster.Close()
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
