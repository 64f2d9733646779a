package integration

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/faultproxy"
)

func TestEveryWayToNameTheCluster(t *testing.T) {
	name := createTable(t)
	fill(t, connect(t).Table(name), []string{"r"})
	quorum := strings.TrimSuffix(strings.TrimPrefix(clusterURL(), "hbase+zk://"), "/hbase")
	const dead = "127.0.0.1:1,"
	urls := []string{clusterURL(), quorum, dead + quorum}
	if atLeast("2.4") {
		urls = append(urls, registryURL(), strings.Replace(registryURL(), "//", "//"+dead, 1))
	}
	for _, url := range urls {
		client, err := remora.Connect(t.Context(), url)
		must(t, err)
		defer client.Close()
		must(t, getFilled(t.Context(), client.Table(name), "r"))
		names, err := admin.New(client).ListTables(t.Context())
		must(t, err)
		equal(t, "listed through "+url, slices.Contains(names, name), true)
	}
}

// Tables whose names begin alike are neighbours in meta.
func TestAwkwardKeysAndNames(t *testing.T) {
	namespace := "ns" + tableName()
	must(t, newAdmin(t).CreateNamespace(t.Context(), hbase.Namespace{Name: namespace}))
	keys := awkwardKeys()
	names := []string{namespace + ":t", namespace + ":t-", namespace + ":t.1", namespace}
	for _, name := range names {
		createNamed(t, name, awkwardSplits...)
	}
	// With one attempt, a row sent to the wrong region is an error.
	client := connect(t, func(cfg *remora.Config) { cfg.Attempts = 1 })
	for _, name := range names {
		fill(t, client.Table(name), keys)
		for _, key := range keys {
			must(t, getFilled(t.Context(), client.Table(name), key))
		}
		equal(t, "keys of "+name, scanKeys(t, client.Table(name), hbase.Scan{}), keys)
	}
	wantErr(t, getFilled(t.Context(), client.Table(namespace+":t.0"), "r"), hbase.ErrTableNotFound)

	regions := scanKeys(t, client.Table("hbase:meta"), hbase.Scan{Columns: []string{"info"}})
	regions = slices.DeleteFunc(regions, func(key string) bool { return !strings.HasPrefix(key, names[0]+",") })
	equal(t, "regions read from meta", len(regions), len(awkwardSplits)+1)
}

// H7 and H11, on a table that is larger than a first lookup.
func TestColdCallsShareLookups(t *testing.T) {
	const regions = 300
	splits := numbered(10, 10*regions, 10)
	splits = append(splits, "9,\x00", "9,,", "9\xff")
	name := createTable(t, splits...)
	longest := "9," + strings.Repeat("\xff", 32767-2)
	keys := append(numbered(0, 10*regions, 5), "9,", "9,\x00", "9,+", "9,,", longest, "\xff\xff")
	fill(t, connect(t).Table(name), keys)

	for what, c := range map[string]struct {
		key  func(i int) string
		most int32
	}{
		"one region":    {func(int) string { return keys[0] }, 1},
		"200 regions":   {func(i int) string { return keys[i%400] }, 1},
		"every region":  {func(i int) string { return keys[len(keys)-1-i*7%len(keys)] }, 6},
		"a longest key": {func(int) string { return longest }, 2},
	} {
		client, tap := tapped(t)
		lookups := tap.count(isLookup)
		together(t, 500, func(i int) error { return getFilled(t.Context(), client.Table(name), c.key(i)) })
		if n := lookups.Load(); n > c.most {
			t.Errorf("500 cold calls on %s made %d meta scans, want at most %d", what, n, c.most)
		}
	}

	// A cold client finds each of these by reading meta backwards.
	for _, key := range keys[len(keys)-8:] {
		must(t, getFilled(t.Context(), connect(t, func(cfg *remora.Config) { cfg.Attempts = 1 }).Table(name), key))
	}
	equal(t, "a cold scan", scanKeys(t, connect(t).Table(name), hbase.Scan{}), keys)
	slices.Reverse(keys)
	equal(t, "a cold reverse scan", scanKeys(t, connect(t).Table(name), hbase.Scan{Reverse: true}), keys)
}

func TestCacheFollowsRegions(t *testing.T) {
	table := newTable(t, "0000020", "0000040")
	keys := numbered(0, 60, 1)
	fill(t, table, keys)
	for _, change := range []func(){
		func() { moveRegion(t, table.Name(), keys[30]) },
		func() { splitRegion(t, table.Name(), keys[30]) },
		func() { mergeRegions(t, table.Name(), keys[10]) },
		func() { mergeRegions(t, table.Name(), keys[35]) },
	} {
		change()
		for _, table := range []*remora.Table{table, connect(t).Table(table.Name())} {
			for _, key := range slices.Backward(keys) {
				must(t, getFilled(t.Context(), table, key))
			}
			equal(t, "keys", scanKeys(t, table, hbase.Scan{}), keys)
		}
	}
}

// H12, and H9: the lookup outlives a caller who gives up on it.
func TestExpiredLookupIsATimeout(t *testing.T) {
	name := createTable(t)
	fill(t, connect(t).Table(name), []string{"r"})
	client, tap := tapped(t)
	asked, answer := make(chan struct{}), make(chan struct{})
	lookups := tap.onNth(1, isLookup, func(*faultproxy.Exchange) faultproxy.Verdict {
		close(asked)
		<-answer
		return faultproxy.Forward
	})
	patient := make(chan error, 1)
	go func() {
		<-asked
		patient <- getFilled(t.Context(), client.Table(name), "r")
	}()

	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	err := getFilled(ctx, client.Table(name), "r")
	close(answer)
	wantErr(t, err, context.DeadlineExceeded)
	if e := details(t, err); errors.Is(err, hbase.ErrTableNotFound) || e.Step != hbase.StepMeta || e.Server == "" {
		t.Errorf("got %v, want a timeout that names the meta lookup and its server", err)
	}
	must(t, <-patient)
	equal(t, "lookups", lookups.Load(), 1)
}
