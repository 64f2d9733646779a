//go:build linux

package main

import (
	"flag"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/remora-hbase/remora/internal/bench"
)

// suites are names for lists of cases. The table is made anew for another shape, and for
// reads that follow writes, so each suite has its reads first.
var suites = map[string]string{
	"core": `get:1 get:64 get:1024 mget:8 scan:1 short-scan:16 put:1 put:64 put:1024 load:4`,
	"wide": `get-beside-scan:16 ycsb-c:64 ycsb-b:64 ycsb-a:64 ycsb-f:64 cas:64 ycsb-d:64 ycsb-e:16 increment:64
		get:64:columns=1:value-size=10 put:64:columns=1:value-size=10
		get:64:rows=100000:columns=1:value-size=1000 put:64:rows=100000:columns=1:value-size=1000
		get:16:rows=2000:columns=1:value-size=100000 put:16:rows=2000:columns=1:value-size=100000:duration=4s
		get:4:rows=64:columns=1:value-size=5000000
		get:4:rows=128:columns=10000 put:4:rows=128:columns=10000
		get:64:regions=1 put:64:regions=1 get:64:regions=1000 put:64:regions=1000 get:64:no-cache
		put:4:rows=64:regions=2:columns=1:value-size=5000000:duration=4s`,
	"growth": `get:1024 get:10240 get:64:rows=50000 get:64 get:64:regions=320
		get:4:rows=1280:columns=1000 get:4:rows=128:columns=10000 put:1024 put:10240`,
}

// A benchCase is a workload, its callers and its table.
type benchCase struct {
	name string
	bench.Options
}

// parseCases reads suites and cases, which commas or spaces part.
func parseCases(list string, base bench.Options) (cases []benchCase, err error) {
	for _, text := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
		more := make([]benchCase, 1)
		if suite, ok := suites[text]; ok {
			more, err = parseCases(suite, base)
		} else if more[0], err = parseCase(text, base); err != nil {
			err = fmt.Errorf("case %q: %w", text, err)
		}
		if cases = append(cases, more...); err != nil {
			return nil, err
		}
	}
	return cases, nil
}

// parseCase reads workload:callers, and then any flags of the table's shape, or duration.
func parseCase(text string, base bench.Options) (c benchCase, err error) {
	c = benchCase{text, base}
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	c.AddFlags(flags)
	flags.DurationVar(&c.Duration, "duration", base.Duration, "")
	var rest string
	c.Workload, rest, _ = strings.Cut(text, ":")
	words := strings.Split(strings.ReplaceAll(rest, ":", ":-"), ":")
	if c.Callers, err = strconv.Atoi(words[0]); err != nil {
		return c, err
	}
	if err := flags.Parse(words[1:]); err != nil {
		return c, err
	}
	return c, c.Check()
}
