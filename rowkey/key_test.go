package rowkey_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	_ "github.com/remora-hbase/remora/internal/seeded"
	"github.com/remora-hbase/remora/rowkey"
)

func Example() {
	salt, _ := rowkey.NewSalt(8)
	stored := salt.Key(rowkey.New().Text("ada").ReverseTime(time.UnixMilli(1e12)).String())

	key, _ := salt.Strip(stored)
	r := rowkey.Read(key)
	fmt.Println(r.Text(), r.ReverseTime(), r.Err())
	// Output: ada 2001-09-09 01:46:40 +0000 UTC <nil>
}

func TestKeysSortByTheirParts(t *testing.T) {
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]byte{0, 1, 'a', 0xff}), 0, 3), func(b []byte) string { return string(b) })
	rapid.Check(t, func(t *rapid.T) {
		var (
			keys, texts    [2]string
			numbers, times [2]int64
		)
		for i := range keys {
			texts[i], numbers[i], times[i] = text.Draw(t, "text"), rapid.Int64().Draw(t, "number"), rapid.Int64Range(0, 1<<50).Draw(t, "time")
			keys[i] = rowkey.New().Text(texts[i]).Int64(numbers[i]).ReverseTime(time.UnixMilli(times[i])).String()
			if r := rowkey.Read(keys[i]); r.Text() != texts[i] || r.Int64() != numbers[i] || r.ReverseTime().UnixMilli() != times[i] || r.Err() != nil {
				t.Fatalf("%q does not read back", keys[i])
			}
		}
		want := cmp.Or(strings.Compare(texts[0], texts[1]), cmp.Compare(numbers[0], numbers[1]), cmp.Compare(times[1], times[0]))
		if got := strings.Compare(keys[0], keys[1]); got != want {
			t.Fatalf("%q compare as %d, want %d", keys, got, want)
		}
	})
}

func FuzzReader(f *testing.F) {
	f.Add(rowkey.New().Text("a\x00").Uint32(1).Text("").String())
	f.Add("a\x00\x02")
	f.Fuzz(func(t *testing.T, key string) {
		r := rowkey.Read(key)
		if again := rowkey.New().Text(r.Text()).Uint32(r.Uint32()).Text(r.Text()).String(); (r.Err() == nil) != (again == key) {
			t.Fatalf("%q came back as %q, %v", key, again, r.Err())
		}
	})
}
