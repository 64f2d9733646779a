package datafile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/remora-hbase/remora/hbase"
)

// read writes each line as "key column=value ...", or as its number and its fault.
func read(r io.Reader, key string, types ...string) string {
	opts := Options{Key: key, Family: "d", Families: []string{"d", "e"}, Note: func(string) {}}
	opts.Types, _ = ParseTypes(types)
	var out []string
	for line, err := range Read(r, opts) {
		switch {
		case err != nil:
			out = append(out, "stop: "+err.Error())
		case line.Err != nil:
			out = append(out, fmt.Sprintf("line %d: %v", line.Number, line.Err))
		default:
			text := line.Put.Key
			for _, e := range line.Put.Edits {
				text += fmt.Sprintf(" %s=%q", e.Column, e.Value)
			}
			out = append(out, text)
		}
	}
	return strings.Join(out, "\n")
}

const clean = "id,name,e:age\nu1,\"Zoë, Z\",7\nu2,,\n"

func zipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	fmt.Fprint(w, text)
	w.Close()
	return b.String()
}

func inUTF16(text string) (b []byte) {
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		b = append(b, byte(unit), byte(unit>>8))
	}
	return b
}

var spellings = map[string]string{
	"clean":            clean,
	"gzip":             zipped(clean),
	"byte-order mark":  "\ufeff" + clean,
	"UTF-16":           string(inUTF16(clean)),
	"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
	"CR":               strings.ReplaceAll(clean, "\n", "\r"),
	"a point":          strings.Replace(clean, "7", "7.0", 1),
	"semicolons":       "sep=;\nid;name;e:age\nu1;Zoë, Z;7\nu2;;\n",
	"tabs":             "id\tname\te:age\nu1\tZoë, Z\t7\nu2\t\t",
	"capitals":         strings.Replace(clean, "id,name,e:age", "ID,Name,E:AGE", 1),
	"title":            "Users, by id,,\n,,\n" + clean,
	"empty rows":       strings.Replace(clean, "\nu2", "\n\n,,\n  \nu2", 1),
	"spaces":           "id, name, e:age\nu1, \"Zoë, Z\", 7\nu2, , \n",
	"a trailing comma": strings.ReplaceAll(clean, "\n", ",\n"),
	"JSON Lines":       `{"id":"u1","name":"Zoë, Z","e:age":7}` + "\n\n" + `{"ID":"u2","NAME":"","e:age":null}`,
}

func TestSpellingsLoadAlike(t *testing.T) {
	const want = `u1 d:name="Zoë, Z" e:age="\x00\a"` + "\n" + `u2 d:name=""`
	for name, text := range spellings {
		if got := read(strings.NewReader(text), "id", "age=short"); got != want {
			t.Errorf("%s gave:\n%s", name, got)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for text, says := range map[string]string{
		"":                                   "stop: the file is empty",
		"name,age\nAda,1\n":                  `stop: no header names the key "id"`,
		"# title\n" + `{"id":1,"age":7.0}`:   "line 1: it is not one whole JSON object",
		"id,age,age\n":                       `stop: line 1: the header names "age" twice`,
		"id,aeg\n":                           `--type names "age"`,
		"x\nid,age\n\nu1\n":                  "line 4: it has 1 fields, and the header has 2",
		"id,age\nu1,1,2\n":                   `line 2: field 3, "2", has no name`,
		"id,age\n,1\n":                       "line 2: its id is empty",
		"id,age\nu1,\n":                      "line 2: it has a key but no values",
		"id;age\nu1;1,5\n":                   `line 2: d:age: "1,5" is not of type short`,
		"id,age\nu1,40000\nu2,1":             "out of range for type short\nu2 d:age",
		"id,age\nZo\xeb,1\n":                 "line 2: id: it is not UTF-8",
		"id,age\nc:\\xyz,1\n":                "two hex digits",
		"id,age\nu1,\"1\nu2,2\n":             "runs on to line 3",
		"id\tage\tv\nu1\t1\t\"a\nu2\t2\tb\n": "line 2: field 3 opens a quote",
		"id,age\nid,age\n":                   "line 2: it repeats the header",
		`[{"id":1}]`:                         "needs JSON Lines",
		"{\n\"id\": 1}":                      "line 1: it is not one whole JSON object",
		`{"age":1}`:                          "line 1: its id is empty or missing",
		zipped("id,age\nu1,1\n")[:30]:        "unexpected EOF",
		zipped(`{"id":1,"age":1}`)[:34]:      "unexpected EOF",
	} {
		if got := read(strings.NewReader(text), "id", "age=short"); !strings.Contains(got, says) {
			t.Errorf("%q gave %q, want %q in it", text, got, says)
		}
	}
}

type endless struct{}

func (endless) Read(b []byte) (int, error) { return copy(b, bytes.Repeat([]byte("x"), len(b))), nil }

func TestEndlessLineIsRefused(t *testing.T) {
	for _, start := range []string{"id,v\nu1,\"", `{"id":"`} {
		if got := read(io.MultiReader(strings.NewReader(start), endless{}), "id"); !strings.Contains(got, "past the limit of 64 MiB") {
			t.Errorf("%q gave %.200q", start, got)
		}
	}
}

func TestDatesMustBeUnambiguous(t *testing.T) {
	for _, text := range []string{"2024-03-05", "2024/3/5", "5 mar 2024", "March 5, 2024", "2024-03-05 00:00", "2024-03-05T01:00:00+01:00"} {
		if got, err := parseTime(text); err != nil || got.Unix() != 1709596800 {
			t.Errorf("%s is %v, %v", text, got, err)
		}
	}
	if got, err := parseTime("05/03/2024"); err == nil {
		t.Errorf("a date of either order is %v", got)
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range spellings {
		f.Add(text, "id")
	}
	f.Add("key,column,timestamp,value\nk,d:q,1,v\n", "key")
	f.Add(`{"key":"k","cells":{"d:q":[{"timestamp":1,"value":"v"}]}}`, "key")
	f.Fuzz(func(t *testing.T, text, key string) {
		last := 0
		for line, err := range Read(strings.NewReader(text), Options{Key: key, Family: "d", Note: func(string) {}}) {
			if err == nil && (line.Number <= last || (line.Err == nil) == (line.Put == nil)) {
				t.Fatalf("after line %d came %+v", last, line)
			}
			last = line.Number
		}
	})
}

func FuzzTypes(f *testing.F) {
	for _, text := range []string{"-128", "1e-7", "TRUE", "1.50", "2027/1/31 12:00", "2027-01-31T12:00:00.5+01:00"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, typ := range javaTypes {
			b, err := typ.Encode(text)
			shown, decodeErr := typ.Decode(b)
			if again, againErr := typ.Encode(shown); err == nil && decodeErr == nil && (againErr != nil || !bytes.Equal(again, b)) {
				t.Fatalf("the %s %q is %x, and then %q is %x", typ.name, text, b, shown, again)
			}
		}
	})
}

// What export has written must load in every later release.
func TestFormatVersion1(t *testing.T) {
	for text, stamp := range map[string]hbase.Timestamp{
		`{"key":"u\\x00","cells":{"d:q":"=\\x5C"}}`:                           {},
		`{"key":"u\\x00","cells":{"d:q":[{"timestamp":7,"value":"=\\x5C"}]}}`: hbase.At(7),
		"key,column,value\nu\\x00,d:q,\\x3D\\x5C\n":                           {},
		"key\tcolumn\ttimestamp\tvalue\nu\\x00\td:q\t7\t\\x3D\\x5C\n":         hbase.At(7),
	} {
		want, lines := hbase.NewPut("u\x00").Set("d:q", []byte(`=\`)), 0
		want.Edits[0].Timestamp = stamp
		for line, err := range Read(strings.NewReader(text), Options{Key: "key", Families: []string{"d"}}) {
			if lines++; err != nil || !reflect.DeepEqual(line.Put, want) {
				t.Errorf("%s gave %+v, %v", text, line, err)
			}
		}
		if lines != 1 {
			t.Errorf("%s has %d lines", text, lines)
		}
	}
}
