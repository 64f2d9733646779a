//go:build realhbase

package integration

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/sample"
	"github.com/remora-hbase/remora/remoratest"
)

var seed = flag.Uint64("seed", 1, "the seed of the differential and chaos tests")

// An operation can be applied to either cluster, and gives its answer as text.
type operation struct {
	text string
	do   func(context.Context, *remora.Table) (string, error)
}

// show leaves out the timestamps that came from a server's clock.
func show(rows ...hbase.Row) string {
	var b strings.Builder
	for _, row := range rows {
		fmt.Fprintf(&b, "\n  %s:", row.Key)
		for _, c := range row.Cells {
			fmt.Fprintf(&b, " %s@%d=%q", c.Column(), min(c.Timestamp, 99), c.Value)
		}
	}
	return b.String()
}

func spell(ms ...*hbase.Mutation) (text string) {
	for _, m := range ms {
		text += fmt.Sprintf(" %v %s at %v %v;", m.Kind, m.Key, m.Timestamp, m.Edits)
	}
	return text
}

// draw returns a write, more often if a round has just begun. With clocked set,
// the servers stamp some writes, and reads avoid what depends on equal stamps.
func draw(s *sample.Source, writes int, clocked bool) operation {
	write := func(key string) *hbase.Mutation {
		if clocked && s.IntN(2) == 0 {
			return s.Unstamped(key)
		}
		return s.Write(key)
	}
	switch n := s.IntN(100); {
	case n < writes && s.IntN(3) > 0:
		var ms []*hbase.Mutation
		for _, i := range s.Perm(3)[:1+s.IntN(3)] { // different rows
			ms = append(ms, write(string(rune('a'+i))+s.Key()[1:]))
		}
		return operation{"batch" + spell(ms...), func(ctx context.Context, table *remora.Table) (answer string, _ error) {
			results, _ := table.Batch(ctx, ms...)
			for _, r := range results {
				answer += show(r.Row) + kindOf(r.Err)
			}
			return answer, nil
		}}
	case n < writes:
		key, condition := s.Key(), s.Condition()
		ms := []*hbase.Mutation{write(key), write(key)}[:1+s.IntN(2)]
		if s.IntN(3) == 0 || clocked && strings.Contains(fmt.Sprint(condition.Filter), "Dependent") {
			return operation{"atomic" + spell(ms...), func(ctx context.Context, table *remora.Table) (string, error) {
				row, err := table.Atomic(ctx, ms...)
				return show(row), err
			}}
		}
		return operation{fmt.Sprintf("if %+v%s", condition, spell(ms...)), func(ctx context.Context, table *remora.Table) (string, error) {
			row, applied, err := table.AtomicIf(ctx, condition, ms...)
			return fmt.Sprint(applied, show(row)), err
		}}
	case n%2 == 0:
		get := s.Get()
		return operation{fmt.Sprintf("get %+v", get), func(ctx context.Context, table *remora.Table) (string, error) {
			row, err := table.Read(ctx, get)
			return show(row), err
		}}
	}
	scan := s.Scan()
	return operation{fmt.Sprintf("scan %+v", scan), func(ctx context.Context, table *remora.Table) (string, error) {
		rows, err := scanRows(ctx, table, scan)
		return show(rows...), err
	}}
}

// kindOf is what must be the same in two errors. A refusal by the embedded cluster
// never equals anything that HBase says.
func kindOf(err error) string {
	e, ok := errors.AsType[*hbase.ServerError](err)
	switch {
	case err == nil:
		return ""
	case ok && !strings.Contains(e.Message, "embedded cluster"):
		return " " + e.Name()
	}
	return " " + err.Error()
}

var classPattern = regexp.MustCompile(`\w+Filter\(|SKIP|WHILE| AND | OR |'(?:binary\w*|regex\w+|substring|long|bigdecimal|null|bit\w+):`)

// Each round takes a new table. No flush happens, which would drop the versions
// past a family's limit at a time of HBase's own choosing.
func TestEmbeddedAnswersAsHBaseDoes(t *testing.T) {
	onDefaultRelease(t)
	const roundOps = 1000
	total := sized(4000, 100_000)
	embedded := remoratest.Start(t, remoratest.Config{})
	client, covered, differences := connect(t), map[string]int{}, 0
	for round := range uint64(total / roundOps) {
		seed := *seed + round
		s, clocked, splits := sample.New(seed), seed%3 == 0, []string{"bb", "c"}[:seed/3%3]
		schema := hbase.TableSchema{Name: tableName()}
		for i, name := range sample.Families {
			schema.Families = append(schema.Families, hbase.Family{Name: name, MaxVersions: 2 + i})
		}
		theirs, ours := client.Table(createFrom(t, schema, splits...)), embedded.CreateTableFrom(schema, splits...)
		for i := range roundOps {
			op := draw(s, max(90-i/2, 8), clocked)
			if clocked && strings.Contains(op.text, "Dependent") {
				op = draw(s, 100, clocked)
			}
			answer := func(table *remora.Table) string {
				ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
				defer cancel()
				text, err := op.do(ctx, table)
				return text + kindOf(err)
			}
			if want, got := answer(theirs), answer(ours); got != want {
				t.Errorf("seed %d, operation %d: %q\n-HBase +embedded:\n%s", seed, i, op.text, cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")))
				if differences++; differences == 8 {
					t.FailNow()
				}
			}
			if clocked { // so that no two writes share a timestamp on one cluster only
				time.Sleep(2 * time.Millisecond)
			}
			for _, class := range classPattern.FindAllString(op.text, -1) {
				covered[class]++
			}
		}
	}
	const filterClasses, compounds, comparators = 23, 4, 13
	if len(covered) != filterClasses+compounds+comparators {
		t.Errorf("only these were covered: %q", slices.Sorted(maps.Keys(covered)))
	}
	t.Logf("%d operations, with each filter and comparator at least %d times", total, slices.Min(slices.Collect(maps.Values(covered))))
}

// The Java client shares no code with either, so a mistake that our client and our
// server both make shows here.
func TestJavaClientGetsTheSameAnswers(t *testing.T) {
	onDefaultRelease(t)
	want := java(t, "round", "zk", cluster.ZooKeeper.Addr(), "round")
	if failures := slices.DeleteFunc(slices.Clone(want), func(line string) bool { return !strings.HasSuffix(line, "Exception") }); len(failures) != 6 {
		t.Errorf("the round means six calls to fail, and on HBase these did: %q", failures)
	}
	embedded := remoratest.Start(t, remoratest.Config{})
	for _, registry := range []string{"zk", "rpc"} {
		equal(t, "answers through "+registry, java(t, "round", registry, embedded.Addr(), "round"), want)
	}
}
