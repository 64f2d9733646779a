package bench

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
)

// A Client is an HBase client under test, bound to Table. A put gives its value to
// every column, and a condition and an increment are for the first.
type Client interface {
	Get(ctx context.Context, key string) (Row, error)
	// GetMany answers keys[i] in rows[i].
	GetMany(ctx context.Context, keys []string, rows []Row) error
	Put(ctx context.Context, key string, value []byte) error
	PutMany(ctx context.Context, keys []string, values [][]byte) error
	PutIfEqual(ctx context.Context, key string, value []byte) (applied bool, _ error)
	Increment(ctx context.Context, key string) (int64, error)
	// Scan visits rows from start, up to limit unless that is zero.
	Scan(ctx context.Context, start string, limit int, visit func(Row)) error
}

// Help describes the workloads.
const Help = `  get, put, mixed   one row; mixed is half of each
  mget, load        lists of 100 gets, and batches of 1,000 puts
  scan, short-scan  the whole table, and 50 rows
  get-beside-scan   gets, while one more caller scans the table and is not counted
  increment, cas    counters, and conditional puts
  ycsb-a to ycsb-f  YCSB's mixes, with Zipfian keys

increment, ycsb-d and ycsb-e add rows, after which scan fails its check.`

// Rows in one call of mget, load and short-scan, and at most in a scan of ycsb-e.
const (
	listRows  = 100
	batchRows = 1000
	shortRows = 50
	ycsbRows  = 100
)

// A step makes one call, and checks its result.
type step func(*caller, context.Context) error

// A workload is what each caller does, and what one more may do beside them.
type workload struct {
	call, beside step
	writes       bool
}

// A pick chooses a row.
type pick func(*caller) int

// bench/compare/java/Caller.java has the same workloads.
var workloads = map[string]workload{
	"get":             {call: get(uniform)},
	"put":             {call: put(uniform), writes: true},
	"mixed":           {call: mix(50, get(uniform), put(uniform)), writes: true},
	"mget":            {call: (*caller).getMany},
	"load":            {call: (*caller).putMany, writes: true},
	"scan":            {call: (*caller).scanAll},
	"short-scan":      {call: scan(uniform, shortRows, shortRows)},
	"get-beside-scan": {call: get(uniform), beside: (*caller).scanAll},
	"increment":       {call: (*caller).increment, writes: true},
	"cas":             {call: (*caller).putIfEqual, writes: true},

	"ycsb-a": {call: mix(50, get(zipfian), put(zipfian)), writes: true},
	"ycsb-b": {call: mix(95, get(zipfian), put(zipfian)), writes: true},
	"ycsb-c": {call: get(zipfian)},
	"ycsb-d": {call: mix(95, get(latest), put(fresh)), writes: true},
	"ycsb-e": {call: mix(95, scan(zipfian, 1, ycsbRows), put(fresh)), writes: true},
	"ycsb-f": {call: mix(50, get(zipfian), (*caller).readThenWrite), writes: true},
}

// Workloads returns the names that Options.Workload can have.
func Workloads() []string { return slices.Sorted(maps.Keys(workloads)) }

// Writes reports whether a workload changes the table.
func Writes(workload string) bool { return workloads[workload].writes }

func mix(percent int, first, second step) step {
	return func(c *caller, ctx context.Context) error {
		if rand.IntN(100) < percent {
			return first(c, ctx)
		}
		return second(c, ctx)
	}
}

func get(row pick) step {
	return func(c *caller, ctx context.Context) error { return c.count(1, c.get(ctx, Key(row(c)))) }
}

func put(row pick) step {
	return func(c *caller, ctx context.Context) error { return c.count(1, c.put(ctx, Key(row(c)))) }
}

func scan(row pick, least, most int) step {
	return func(c *caller, ctx context.Context) error {
		return c.count(1, c.scan(ctx, Key(row(c)), least+rand.IntN(most-least+1)))
	}
}

func uniform(c *caller) int { return rand.IntN(c.Rows) }

// zipfian draws from the continuous form of YCSB's distribution.
func zipfian(c *caller) int {
	return min(int(math.Pow(c.zipfRange*rand.Float64()+1, 1/(1-zipfSkew)))-1, c.Rows-1)
}

const zipfSkew = 0.99

// fresh is a row that no caller has written.
func fresh(c *caller) int {
	c.inserted++
	return c.own + c.inserted
}

// latest favours the rows that this caller has just written, and then the table's last.
func latest(c *caller) int {
	age := zipfian(c)
	if age < c.inserted {
		return c.own + c.inserted - age
	}
	return c.Rows - 1 - (age - c.inserted)
}
