package cli

import (
	"bufio"
	"slices"
	"strings"
	"testing"

	"github.com/remora-hbase/remora/internal/bytetext"
)

func TestSplitWords(t *testing.T) {
	for line, want := range map[string][]string{
		"  get\tt  u#1 ":                   {"get", "t", "u#1"},
		`\xFF\x00 '\x5C' "\x27" a\b`:       {`\xFF\x00`, `\x5C`, `\x27`, `a\b`},
		`--filter "F(=, 'a b')" '' d:q=""`: {"--filter", "F(=, 'a b')", "", "d:q="},
		`a\ b it\'s "say \"hi\"" '\'`:      {"a b", "it's", `say "hi"`, `\`},
		"get t a; ":                        {"get", "t", "a"},
		`';' a\;`:                          {";", "a;"},
		"$HOME `ls` *;|":                   {"$HOME", "`ls`", "*;|"},
	} {
		if got, _, err := splitWords(line); !slices.Equal(got, want) || err != nil {
			t.Errorf("%s: got %q, %v", line, got, err)
		}
	}
	if got, last, err := splitWords(`get "a b`); err == nil || last != 4 || got[1] != "a b" {
		t.Errorf("an open quote gave %q, %d, %v", got, last, err)
	}
}

func FuzzCompletedNamesPasteBack(f *testing.F) {
	f.Add("a b'\"\\\x00张$(x)")
	f.Fuzz(func(t *testing.T, name string) {
		if _, last, _ := splitWords(name); last > len(name) {
			t.Fatalf("the last word of %q is at %d", name, last)
		}
		words, _, err := splitWords("x" + inertWord(name))
		if parsed, _ := parseAll(words); err != nil || !slices.Equal(parsed, []string{"x" + name}) {
			t.Fatalf("%q came back as %q, %v", name, parsed, err)
		}
	})
}

func drawn(width int, lines ...[]string) string {
	var out strings.Builder
	t := &table{out: bufio.NewWriter(&out), screen: screen{width: width}}
	for _, line := range lines {
		t.add(plain, line)
	}
	t.flush()
	_ = t.out.Flush()
	return out.String()
}

func TestTableAlignsAndFolds(t *testing.T) {
	lines := [][]string{{"张三", "e\u0301", `ab\x00\x01cd`}, {"abc", "", "数据库客户端"}, {"a", "b", ""}}
	for width, want := range map[int]string{
		0:  "张三  e\u0301  ab\\x00\\x01cd\nabc      数据库客户端\na     b\n",
		16: "张三  e\u0301  ab\\x00\n         \\x01cd\nabc      数据库\n         客户端\na     b\n",
	} {
		if got := drawn(width, lines...); got != want {
			t.Errorf("at width %d:\n%s\nwant:\n%s", width, got, want)
		}
	}
}

func FuzzTableFitsAndHidesNothing(f *testing.F) {
	f.Add("键", "👩‍🔬 é\x1b[2J\xff 한국어 텍스트", uint8(3))
	f.Fuzz(func(t *testing.T, key, value string, extra uint8) {
		key, value = bytetext.Escape(key), bytetext.Escape(value)
		width := 2*leastWidth + gap + int(extra)
		got := drawn(width, []string{key, value})
		for line := range strings.Lines(got) {
			if line = strings.TrimSuffix(line, "\n"); widthOf(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
		visible := func(s string) []byte {
			return slices.Sorted(slices.Values([]byte(strings.Join(strings.Fields(s), ""))))
		}
		if !slices.Equal(visible(got), visible(key+value)) {
			t.Fatalf("%q and %q were drawn as %q", key, value, got)
		}
	})
}

func TestDidYouMean(t *testing.T) {
	names := []string{"users", "user_events", "iot:readings", "t1", "t2", "d"}
	for wrong, want := range map[string]string{
		"user": "users", "USERS": "users", "usres": "users", "readings": "iot:readings", "app:users": "users", "t3": "t1 or t2",
		"D": "d", "e": "", "orders": "", "": "", strings.Repeat("x", 1<<20): "",
	} {
		if got := strings.Trim(strings.TrimPrefix(didYouMean(wrong, names), "; did you mean "), "?"); got != want {
			t.Errorf("%.20q: got %q", wrong, got)
		}
	}
}
