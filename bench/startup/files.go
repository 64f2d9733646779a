//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/internal/bench"
	"github.com/remora-hbase/remora/writer"
)

// raceFiles times the export of the table to files in a folder, and then their import, whose
// count of lines checks both.
func raceFiles(ctx context.Context, client *remora.Client, program, url, dir string) error {
	command := func(verb, name, says string) contender {
		return contender{"remora " + verb + " " + name, func(ctx context.Context) (time.Duration, error) {
			start := time.Now()
			out, err := exec.CommandContext(ctx, program, verb, bench.Table, filepath.Join(dir, name), "--url", url).CombinedOutput()
			if err != nil || strings.TrimSpace(string(out)) != says {
				return 0, errors.Join(err, fmt.Errorf("it said %q", out))
			}
			return time.Since(start), nil
		}}
	}
	exports := []contender{{"the library's scan", func(ctx context.Context) (time.Duration, error) { return timeScan(ctx, client) }}}
	imports := []contender{{"the library's writer", func(ctx context.Context) (time.Duration, error) { return timeWriter(ctx, client) }}}
	for _, name := range []string{"rows.jsonl", "rows.jsonl.gz", "rows.csv"} {
		lines := *rows
		if strings.HasSuffix(name, ".csv") {
			lines *= bench.Usual.Columns
		}
		exports, imports = append(exports, command("export", name, "")), append(imports, command("import", name, fmt.Sprint(lines, " lines were loaded")))
	}
	if err := race(ctx, fmt.Sprintf("An export of %d rows", *rows), exports); err != nil {
		return err
	}
	return race(ctx, "Their import", imports)
}

func timeWriter(ctx context.Context, client *remora.Client) (time.Duration, error) {
	start, shape := time.Now(), bench.Usual.WithRows(*rows)
	w, err := writer.Open(ctx, client, bench.Table, writer.Config{MemoryOnly: true})
	if err != nil {
		return 0, err
	}
	err = errors.Join(bench.Fill(ctx, bench.NewRemora(client, shape).Buffered(w), shape), w.Close(ctx))
	return time.Since(start), err
}
