//go:build linux

// Command startup times the remora command on a real HBase that it starts: from process
// start to the first row, against a Java program, and a scan, an export and an import in each
// format, against the library. Then it times a warm-up of the region cache. Run it from
// the repository's root, on an idle machine.
package main

import (
	"bufio"
	"bytes"
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bench"
	"github.com/remora-hbase/remora/internal/realhbase"
)

//go:embed java/*.java
var javaSources embed.FS

var (
	rounds = flag.Int("rounds", 9, "runs of each contender, which take turns")
	rows   = flag.Int("rows", bench.Usual.Rows, "rows in the table")
	warmup = flag.Duration("warmup", 20*time.Second, "how long the servers run each part before it is measured")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

// A contender does its task once, and returns how long that took.
type contender struct {
	name string
	run  func(context.Context) (time.Duration, error)
}

func run(ctx context.Context) error {
	cluster, err := realhbase.Start(ctx, realhbase.Options{Optimised: true, Heap: "2g"})
	if err != nil {
		return err
	}
	defer cluster.Stop()
	program := filepath.Join(cluster.Dir, "remora")
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", program, "./cmd/remora").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	jvm, err := cluster.JavaProgram(ctx, javaSources)
	if err != nil {
		return err
	}
	client, err := load(ctx, cluster.URL())
	if err != nil {
		return err
	}
	defer client.Close()

	key := bench.Key(0)
	firstRow := func(name string, command ...string) contender {
		return contender{name, func(ctx context.Context) (time.Duration, error) {
			return timeOutput(ctx, command, func(out io.Reader) error {
				if line, _ := bufio.NewReader(out).ReadString('\n'); !strings.Contains(line, key) {
					return fmt.Errorf("the first line is %q", line)
				}
				return nil
			})
		}}
	}
	java := func(flags ...string) []string {
		return slices.Concat(jvm, flags, []string{"FirstRow", cluster.ZooKeeper.Addr(), bench.Table, key})
	}
	if err := race(ctx, "Process start to first row", []contender{
		firstRow("remora get", program, "get", bench.Table, key, "--format=jsonl", "--url", cluster.URL()),
		firstRow("remora scan", program, "scan", bench.Table, "--start", key, "--format=jsonl", "--url", cluster.URL()),
		firstRow("Java", java()...),
		firstRow("Java, with flags for a quick start", java("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")...),
	}); err != nil {
		return err
	}

	scan := func(format string, lines int) contender {
		command := []string{program, "scan", bench.Table, "--format", format, "--url", cluster.URL()}
		return contender{"remora scan --format " + format, func(ctx context.Context) (time.Duration, error) {
			return timeOutput(ctx, command, func(out io.Reader) error { return countLines(out, lines) })
		}}
	}
	cells := bench.Usual.Columns
	if err := race(ctx, fmt.Sprintf("A scan of %d rows", *rows), []contender{
		{"the library, already connected", func(ctx context.Context) (time.Duration, error) { return timeScan(ctx, client) }},
		scan("jsonl", *rows), scan("csv", 1+cells**rows), scan("table", 1+cells**rows),
	}); err != nil {
		return err
	}
	if err := raceFiles(ctx, client, program, cluster.URL(), cluster.Dir); err != nil {
		return err
	}
	if err := admin.New(client).DropTable(ctx, bench.Table); err != nil {
		return err
	}
	return raceToWarm(ctx, client, jvm)
}

func load(ctx context.Context, url string) (*remora.Client, error) {
	client, err := remora.Connect(ctx, url+"?timeout=5m")
	if err == nil {
		err = bench.Load(ctx, client, bench.Usual.WithRows(*rows))
	}
	return client, err
}

// race warms the servers with the first contender, and prints each one's median against it.
func race(ctx context.Context, title string, contenders []contender) error {
	for end := time.Now().Add(*warmup); time.Now().Before(end); {
		if _, err := contenders[0].run(ctx); err != nil {
			return err
		}
	}
	times := make([][]time.Duration, len(contenders))
	for range *rounds {
		for i, c := range contenders {
			took, err := c.run(ctx)
			if times[i] = append(times[i], took); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	fmt.Printf("%s, in ms: median (least to most), and its ratio to the first\n", title)
	for i, c := range contenders {
		slices.Sort(times[i])
		ms := func(n int) float64 { return times[i][n].Seconds() * 1000 }
		fmt.Printf("  %-36s %8.1f (%.1f to %.1f)  %.2f\n", c.name, ms(*rounds/2), ms(0), ms(*rounds-1), float64(times[i][*rounds/2])/float64(times[0][*rounds/2]))
	}
	return nil
}

// timeOutput returns the time from starting a process until read has what it wants.
func timeOutput(ctx context.Context, command []string, read func(io.Reader) error) (time.Duration, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stderr = &stderr
	out, err := cmd.StdoutPipe()
	if err != nil {
		return 0, err
	}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	err = read(out)
	took := time.Since(start)
	out.Close()
	if err = errors.Join(err, cmd.Wait()); err != nil {
		return 0, fmt.Errorf("%w\n%s", err, &stderr)
	}
	return took, nil
}

func countLines(out io.Reader, want int) error {
	lines := 0
	for b, n, err := make([]byte, 64<<10), 0, error(nil); err == nil; lines += bytes.Count(b[:n], []byte("\n")) {
		n, err = out.Read(b)
	}
	if lines != want {
		return fmt.Errorf("it printed %d lines, and not %d", lines, want)
	}
	return nil
}

func timeScan(ctx context.Context, client *remora.Client) (time.Duration, error) {
	start, seen := time.Now(), 0
	for _, err := range client.Table(bench.Table).Scan(ctx, hbase.Scan{}) {
		if seen++; err != nil {
			return 0, err
		}
	}
	if seen != *rows {
		return 0, fmt.Errorf("it read %d rows, and not %d", seen, *rows)
	}
	return time.Since(start), nil
}
