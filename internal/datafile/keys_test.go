package datafile

import (
	"strings"
	"testing"
	"time"

	"github.com/remora-hbase/remora/rowkey"
)

func TestKeyFromSeveralFields(t *testing.T) {
	const types = "key=text+reverse-time, d:*=byte, note=string"
	want := rowkey.New().Text("a/b").ReverseTime(time.Date(2027, 1, 31, 0, 0, 0, 0, time.UTC)).String() + ` d:n="\a" d:note="7"`
	for _, file := range []string{
		"n,at,device,note\n7,2027-01-31,a/b,7\n",
		"Readings\n\nN;At;Device;Note\r\n7;31 Jan 2027;a/b;7\r\n",
		`{"n":7,"AT":"2027-01-31T00:00:00Z","device":"a/b","note":7}`,
	} {
		if got := read(strings.NewReader(file), "device+at", types); got != want {
			t.Errorf("%q: got %q", file, got)
		}
	}
	if got := read(strings.NewReader("key,n,note\na%2Fb/2027/01/31,7,7\n"), "key", types); got != want {
		t.Errorf("from one field: got %q", got)
	}
	for file, says := range map[string]string{
		"device,at,n\na,,1\n":           "line 2: its at is empty",
		"device,at,n\na,01/02/2027,1\n": "is not a time",
		"device,n\na,1\n":               `does not name "at"`,
		`{"device":"a","n":1}`:          "line 1: its at is empty or missing",
	} {
		if got := read(strings.NewReader(file), "device+at", types); !strings.Contains(got, says) {
			t.Errorf("%q: got %q", file, got)
		}
	}
	if got := read(strings.NewReader("device,n\na,1\n"), "device", types); !strings.Contains(got, "needs 2 fields") {
		t.Errorf("with too few fields: got %q", got)
	}
}

func TestNumbersInAKeyMustFit(t *testing.T) {
	for c, fits := range map[[2]string]bool{
		{"uint32", "4294967295"}: true, {"uint32", "4294967296"}: false, {"uint32", "-1"}: false, {"uint32", "18446744073709551615"}: false,
		{"uint64", "18446744073709551615"}: true, {"uint64", "-1"}: false, {"uint64", "18446744073709551616"}: false,
		{"int64", "-9223372036854775808"}: true, {"int64", "9223372036854775808"}: false, {"int64", "1.5"}: false,
	} {
		typ, _ := composite("text+" + c[0])
		key, err := typ.Encode("a/" + c[1])
		if text, _ := typ.Decode(key); (err == nil) != fits || fits && text != "a/"+c[1] {
			t.Errorf("%s: got %q, %v", c, text, err)
		}
	}
}

func FuzzKeyTextPastesBack(f *testing.F) {
	f.Add("a/%2F\x00", int64(-1), "")
	f.Fuzz(func(t *testing.T, first string, n int64, last string) {
		typ, _ := composite("text+int64+text")
		_, _ = typ.EncodePrefix(first)
		key := rowkey.New().Text(first).Int64(n).Text(last).String()
		text, _ := typ.Decode([]byte(key))
		whole, err := typ.Encode(text)
		if bound, _ := typ.EncodePrefix(text); string(whole) != key || string(bound) != key {
			t.Fatalf("%q was shown as %q, and came back as %q and %q: %v", key, text, whole, bound, err)
		}
	})
}
