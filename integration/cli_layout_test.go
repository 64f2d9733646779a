package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/rowkey"
	"github.com/remora-hbase/remora/typed"
)

func TestCommandsTakeJavaTypes(t *testing.T) {
	table := createTable(t)
	session(t, table, []step{
		{`put $T -7 d:i=-2 d:x=1e-3 e:a=1 e:b=2 --type key=long,i=int --type d:x=double,e:*=short`, 0, ""},
		{`get $T \xFF\xFF\xFF\xFF\xFF\xFF\xFF\xF9 d:i e:b --format csv`, 0, "key,column,value\n" +
			`\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xF9,d:i,\xFF\xFF\xFF\xFE` + "\n" + `\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xF9,e:b,\x00\x02` + "\n"},
		{`incr $T 9 d:n 3 --type key=long`, 0, "3\n"},
		{`scan $T --after 9 --type key=long,i=int,x=double,e:*=short --format jsonl`, 0, `{"key":"-7","cells":{"d:i":"-2","d:x":"0.001","e:a":"1","e:b":"2"}}` + "\n"},
		{`get $T -7 --type key=long,i=long`, 1, `column "d:i": it is not of type long`},
		{`delete $T -7 --type key=long`, 0, ""},
		{`count $T`, 0, "1\n"},
		{`get $T r dd:q`, 1, "has d, e, and no family dd; did you mean d?"},
		{`scan $T --columns E`, 1, "did you mean e?"},
		{`alter $T --set ee:TTL=5`, 1, "did you mean e?"},
		{`scan x$T`, 1, "did you mean $T?"},
		{`create nowhere:t d`, 1, "remora namespace create nowhere"},
	})
	_, _, stderr := command(t, table, "scan $T --type m=long")
	says(t, stderr, `--type names "m"`)
}

// A reading is laid out as the flags in readingLayout say.
type reading struct {
	Device  string    `hbase:",key"`
	At      time.Time `hbase:",key,reverse"`
	Celsius float64   `hbase:"d:celsius"`
}

const readingLayout = " --salt 7 --type key=text+reverse-time,celsius=double"

// importReadings loads n minutes of readings from the devices d1 and d10.
func importReadings(t *testing.T, n int) (table string) {
	table, file := tableName(), filepath.Join(t.TempDir(), "day.csv")
	dropLater(t, table)
	var csv strings.Builder
	for i := range 2 * n {
		fmt.Fprintf(&csv, "%s,%s,%d.5\n", []string{"d1", "d10"}[i%2], time.Unix(int64(i/2*60), 0).UTC().Format(time.DateTime), i/2-9)
	}
	must(t, os.WriteFile(file, []byte("device,at,celsius\n"+csv.String()), 0o600))
	session(t, table, []step{{"create $T d --salt 7 --ttl 30d", 0, ""}, {"import $T " + file + " --key device+at" + readingLayout, 0, ""}})
	return table
}

func TestCommandAndLibraryShareALayout(t *testing.T) {
	table := importReadings(t, 100)
	readings, err := typed.NewTable[reading](connect(t).Table(table).Salted(rowkey.MustSalt(7)))
	must(t, err)
	latest, _, err := readings.ScanPage(t.Context(), hbase.Scan{Prefix: rowkey.New().Text("d1").String(), Limit: 2}, "")
	must(t, err)
	equal(t, "the latest", latest, []reading{{"d1", time.Unix(99*60, 0), 90.5}, {"d1", time.Unix(98*60, 0), 89.5}})

	file := filepath.Join(t.TempDir(), "out.csv")
	session(t, table, []step{
		{"scan $T --prefix d1 --after d1/1970-01-01T00:01:00Z --format csv" + readingLayout, 0, "key,column,value\nd1/1970-01-01T00:00:00Z,d:celsius,-9.5\n"},
		{"export $T " + file + readingLayout, 0, ""},
		{"delete $T --prefix d1 --dry-run" + readingLayout, 0, "100\n"},
		{"count $T", 0, "200\n"},
		{"delete $T --prefix d1 --yes" + readingLayout, 0, "100\n"},
		{"count $T --prefix d10" + readingLayout, 0, "100\n"},
		{"count $T", 0, "100\n"},
		{"import $T " + file + readingLayout, 0, ""},
		{"count $T", 0, "200\n"},
	})
	_, stdout, _ := command(t, table, "describe $T --format csv")
	says(t, stdout, "d,TTL,2592000\n")
}

func TestRegionsShowsTheHotOne(t *testing.T) {
	table := newTable(t, "0000010", "1")
	fill(t, table, numbered(0, 3010, 1))
	hot := regexp.MustCompile(`^NAME .*\n.* #\.{9} +10\n\w+ +0000010 +1 .* #{10} 3000 hot\n.* \.{10} +0\n$`)
	eventually(t, func() error { // servers report now and then
		if _, stdout, stderr := command(t, table.Name(), "regions $T"); !hot.MatchString(stdout) {
			return fmt.Errorf("remora regions printed:\n%s%s", stdout, stderr)
		}
		return nil
	})
	_, stdout, _ := command(t, table.Name(), "regions $T --format jsonl")
	says(t, stdout, `"hot":true`, `"writes":3000`)
	if _, stdout, _ = command(t, table.Name(), "regions $T --sample 10ms --format csv"); strings.Count(stdout, ",0,0,false\n") != 3 {
		t.Errorf("a sample of an idle table gave:\n%s", stdout)
	}
}
