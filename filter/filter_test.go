package filter_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/internal/sample"
)

func ExampleParse() {
	f, _ := filter.Parse("PrefixFilter('u#') AND KeyOnlyFilter()")
	fmt.Println(reflect.DeepEqual(f, filter.And(filter.PrefixFilter{Prefix: "u#"}, filter.KeyOnly())))

	// Quote keeps a user's text from being read as part of the expression.
	f, _ = filter.Parse("PrefixFilter(" + filter.Quote("') OR ('") + ")")
	fmt.Println(f.(filter.PrefixFilter).Prefix)
	// Output:
	// true
	// ') OR ('
}

func TestParseReadsWhatStringWrites(t *testing.T) {
	s := sample.New(1)
	for range 5000 {
		text := s.Filter(3).String()
		if f, err := filter.Parse(s.Respell(text)); err != nil || f.String() != text {
			t.Fatalf("%s came back as %v, %v", text, f, err)
		}
	}
}

func TestParseSaysWhereItFailed(t *testing.T) {
	for _, text := range []string{
		"→", "→Nonsense()", "PrefixFilter(→'open", "PrefixFilter(→12)", "PrefixFilter('a') →PrefixFilter('b')",
		"KeyOnlyFilter() AND →", "(KeyOnlyFilter()→", "PageFilter(→-1)", "RowFilter(=, →'shape:x')", "RowFilter(→~, 'binary:x')",
	} {
		before, after, _ := strings.Cut(text, "→")
		_, err := filter.Parse(before + after)
		if e, ok := errors.AsType[*filter.SyntaxError](err); !ok || e.Position != len(before)+1 {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestNestingHasALimit(t *testing.T) {
	for _, opening := range []string{"(", "SKIP "} {
		if _, err := filter.Parse(strings.Repeat(opening, 1e6)); err == nil || !strings.Contains(err.Error(), fmt.Sprint(filter.MaxDepth)) {
			t.Errorf("a million of %q gave %v", opening, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	s := sample.New(2)
	for range 100 {
		f.Add(s.Filter(2).String())
	}
	f.Fuzz(func(t *testing.T, text string) {
		if quoted, err := filter.Parse("PrefixFilter(" + filter.Quote(text) + ")"); err != nil || quoted != (filter.PrefixFilter{Prefix: text}) {
			t.Fatalf("quoting %q gave %v, %v", text, quoted, err)
		}
		first, err := filter.Parse(text)
		if err != nil {
			return
		}
		if second, err := filter.Parse(first.String()); err != nil || second.String() != first.String() {
			t.Fatalf("%s came back as %v, %v", first, second, err)
		}
	})
}
