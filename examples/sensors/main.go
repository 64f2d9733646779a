// Command sensors loads some readings, queries them and counts them. It uses the
// cluster in REMORA_URL if that is set, and otherwise one in memory.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/remoratest"
	"github.com/remora-hbase/remora/rowkey"
	"github.com/remora-hbase/remora/typed"
)

// A Reading's key is its device and then its time, newest first.
type Reading struct {
	Device  string    `hbase:",key"`
	At      time.Time `hbase:",key,reverse"`
	Celsius float64   `hbase:"d:celsius"`
}

// salt spreads the readings over four regions.
var salt = rowkey.MustSalt(4)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) (err error) {
	url := os.Getenv("REMORA_URL")
	if url != "" {
		fmt.Fprintln(out, "Using the cluster in REMORA_URL.")
	} else {
		cluster, err := remoratest.New(remoratest.Config{})
		if err != nil {
			return err
		}
		defer cluster.Close()
		url = cluster.URL()
		fmt.Fprintln(out, "Using an embedded cluster, which stores nothing. Set REMORA_URL to use your own.")
	}
	client, err := remora.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer client.Close()

	// Creating fails if the name is taken, so only our own table is ever dropped.
	schema := hbase.TableSchema{Name: "remora_example", Families: []hbase.Family{{Name: "d"}}}
	if err := admin.New(client).CreateTable(ctx, schema, salt.SplitKeys()...); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, admin.New(client).DropTable(ctx, schema.Name)) }()
	return tour(ctx, client.Table(schema.Name).Salted(salt), out)
}

func tour(ctx context.Context, table *remora.Table, out io.Writer) error {
	readings, err := typed.NewTable[Reading](table)
	if err != nil {
		return err
	}
	var day []Reading
	for i, device := range []string{"cellar", "freezer", "garden"} {
		for minute := range 24 * 60 {
			at := time.Date(2026, time.March, 1, 0, minute, 0, 0, time.UTC)
			day = append(day, Reading{device, at, []float64{11, -19, -4}[i] + float64(minute%100)/10})
		}
	}
	if _, err := readings.PutMany(ctx, day); err != nil {
		return err
	}
	fmt.Fprintf(out, "Loaded %d readings. The garden's latest:\n", len(day))

	for r, err := range readings.Scan(ctx, hbase.Scan{Prefix: rowkey.New().Text("garden").String(), Limit: 3}) {
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "  %s  %.1f °C\n", r.At.Format("15:04"), r.Celsius)
	}

	frosts, err := table.Count(ctx, hbase.Scan{Filter: filter.Number("d:celsius", filter.Less, 0.0)})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%d readings are below freezing.\n", frosts)
	return nil
}
