//go:build realhbase

package integration

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/internal/sample"
	"github.com/remora-hbase/remora/internal/wire"
	"github.com/remora-hbase/remora/jbytes"
	"github.com/remora-hbase/remora/rowkey"
	"github.com/remora-hbase/remora/sizing"
)

func TestParseAgreesWithHBasesParser(t *testing.T) {
	onDefaultRelease(t)
	s := sample.New(1)
	s.Stock = true
	var valid []string
	for range 5000 {
		valid = append(valid, s.Respell(s.Filter(3).String()))
	}
	// Precedence, which brackets would hide, at the one level where HBase gets it right.
	for range 2000 {
		expression := s.Filter(0).String()
		for range s.IntN(5) {
			expression += []string{" AND ", " OR "}[s.IntN(2)] + []string{"", "", "SKIP ", "WHILE "}[s.IntN(4)] + s.Filter(0).String()
		}
		valid = append(valid, expression)
	}
	var args []string
	for _, expression := range valid {
		f, err := filter.Parse(expression)
		must(t, err)
		args = append(args, expression, string(wire.Marshal(wire.Filter(f))))
	}
	for _, expression := range []string{
		"", "PrefixFilter", "PrefixFilter()", "PrefixFilter('a', 'b')", "PrefixFilter(a)", "prefixfilter('a')", "PrefixFilter('a",
		"PageFilter('1')", "PageFilter(-1)", "ColumnCountGetFilter(2147483648)", "TimestampsFilter(-1)", "KeyOnlyFilter(yes)",
		"RowFilter(==, 'binary:a')", "RowFilter(=, 'a')", "RowFilter(=, 'Binary:a')", "ValueFilter(<, 'substring:a')",
		"SingleColumnValueFilter('d', 'q', =, 'binary:a', true)", "KeyOnlyFilter() and KeyOnlyFilter()", "KeyOnlyFilter() KeyOnlyFilter()",
	} {
		if _, err := filter.Parse(expression); err == nil {
			t.Errorf("Parse accepted %q", expression)
		}
		args = append(args, expression, "")
	}
	for i, verdict := range java(t, "same-filters", args...) {
		if want := map[bool]string{true: "same", false: "refused"}[i < len(valid)]; verdict != want {
			t.Errorf("%q: %s", args[2*i], verdict)
		}
	}
}

func TestValuesAreEncodedAsJavaDoes(t *testing.T) {
	onDefaultRelease(t)
	var asked, ours []string
	add := func(typ, text string, encoded []byte) {
		asked, ours = append(asked, typ+":"+text), append(ours, string(encoded))
	}
	add("boolean", "true", jbytes.Bool(true))
	add("boolean", "false", jbytes.Bool(false))
	add("double", "-Infinity", jbytes.Float64(math.Inf(-1)))
	add("double", "-0.0", jbytes.Float64(math.Copysign(0, -1)))
	salt, err := rowkey.NewSalt(7)
	must(t, err)
	s := sample.New(1)
	decimals := []string{"0", "-0.00", "127", "128", "-128", "-129", "255", "+1.", ".5", "0.000001", "0.0000001", "0E+3", "1e-2147483647"}
	for range 1000 {
		n, x := int64(s.Uint64())>>s.IntN(64), s.NormFloat64()*math.Pow(10, float64(s.IntN(60)-30))
		add("short", fmt.Sprint(int16(n)), jbytes.Int16(int16(n)))
		add("int", fmt.Sprint(int32(n)), jbytes.Int32(int32(n)))
		add("long", fmt.Sprint(n), jbytes.Int64(n))
		add("float", fmt.Sprint(float32(x)), jbytes.Float32(float32(x)))
		add("double", fmt.Sprint(x), jbytes.Float64(x))
		add("reverse-time", fmt.Sprint(n>>20), []byte(rowkey.New().ReverseTime(time.UnixMilli(n>>20)).String()))
		add("bucket-of-7", string(jbytes.Int64(n)), []byte(salt.Key(string(jbytes.Int64(n)))[:1]))
		decimals = append(decimals, fmt.Sprint(x), fmt.Sprintf("%d%s.%dE%d", n, strings.Repeat("0", s.IntN(30)), s.Uint64(), s.IntN(80)-40))
	}
	for _, text := range decimals {
		d, err := jbytes.ParseDecimal(text)
		must(t, err)
		encoded, _ := d.MarshalBinary()
		var decoded jbytes.Decimal
		must(t, decoded.UnmarshalBinary(encoded))
		add("decimal", text, encoded)
		add("decimal-text", text, []byte(decoded.String()))
	}
	for i, theirs := range java(t, "bytes", asked...) {
		equal(t, asked[i], ours[i], theirs)
	}
}

func TestSizingAgreesWithPutHeapSize(t *testing.T) {
	onDefaultRelease(t)
	s := sample.New(1)
	var asked, ours []string
	for range 2000 {
		in := sizing.Input{Columns: 1 + s.IntN(60), KeyBytes: 1 + s.IntN(100), ValueBytes: s.IntN(5000), FamilyBytes: 1 + s.IntN(20), QualifierBytes: 1 + s.IntN(30)}
		e, err := sizing.Of(in)
		must(t, err)
		asked = append(asked, fmt.Sprint(in.Columns, in.KeyBytes, in.ValueBytes, in.FamilyBytes, in.QualifierBytes))
		ours = append(ours, fmt.Sprint(e.JavaHeap, e.Wire))
	}
	equal(t, "heap and wire sizes", ours, java(t, "put-sizes", asked...))
}
