package cli

import (
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/internal/bulk"
	"github.com/remora-hbase/remora/sizing"
)

func (a *app) sizeCommand() *cobra.Command {
	var (
		in     sizing.Input
		buffer string
	)
	cmd := &cobra.Command{
		Use:     "size",
		Short:   "Work out what a write buffer costs and saves",
		Example: "  remora size --columns 4 --key-bytes 16 --value-bytes 100 --rate 20000 --writers 8 --servers 10",
		Args:    takes,
		RunE: func(cmd *cobra.Command, _ []string) error {
			for name, n := range map[string]int{
				"family-bytes": in.FamilyBytes, "qualifier-bytes": in.QualifierBytes, "writers": in.Writers, "servers": in.Servers, "handlers": in.Handlers,
			} {
				if n < 1 {
					return fmt.Errorf("--%s %d is not above zero", name, n)
				}
			}
			cfg, err := a.config(cmd)
			if cmd.Flags().Changed("buffer") {
				if cfg, err = remora.ParseConfig("?write_buffer=" + buffer); err != nil {
					return fmt.Errorf("--buffer %q is not a size below 2GiB, such as 2097152 or 2MiB", buffer)
				}
			}
			if in.Buffer = cfg.WriteBufferSize; err != nil {
				return err
			}
			e, err := sizing.Of(in)
			if err != nil {
				return err
			}
			if a.started = true; a.format == formatTable {
				return a.explainSize(in, e)
			}
			return a.printItem(sizeFields(in, e)...)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&in.Columns, "columns", 0, "a put has `N` columns")
	flags.IntVar(&in.KeyBytes, "key-bytes", 0, "the row key's `LENGTH`")
	flags.IntVar(&in.ValueBytes, "value-bytes", 0, "the `TOTAL` length of a put's values")
	flags.IntVar(&in.FamilyBytes, "family-bytes", 1, "the family name's `LENGTH`")
	flags.IntVar(&in.QualifierBytes, "qualifier-bytes", 8, "each qualifier's `LENGTH`")
	flags.StringVar(&buffer, "buffer", "", "the buffer's `SIZE` (default: the configured one, or 2MiB)")
	flags.Float64Var(&in.Rate, "rate", 0, "each writer's puts a second")
	flags.DurationVar(&in.Interval, "interval", time.Second, "the wanted time between flushes")
	flags.IntVar(&in.Writers, "writers", 1, "there are `N` writers")
	flags.IntVar(&in.Servers, "servers", 1, "the table is on `N` servers")
	flags.IntVar(&in.Handlers, "handlers", 30, "each server has `N` handlers")
	flags.DurationVar(&in.RoundTrip, "rtt", time.Millisecond, "the round trip to a server")
	for _, name := range []string{"columns", "key-bytes", "value-bytes"} {
		_ = cmd.MarkFlagRequired(name) // it exists
	}
	return cmd
}

func sizeFields(in sizing.Input, e sizing.Estimate) []field {
	fields := []field{
		numberField("java_heap_bytes", e.JavaHeap), numberField("held_bytes", e.Held), numberField("wire_bytes", e.Wire),
		numberField("java_puts_per_flush", e.Java.Puts), numberField("java_requests_per_flush", e.Java.Requests),
		numberField("puts_per_flush", e.Remora.Puts), numberField("requests_per_flush", e.Remora.Requests),
		numberField("client_memory_bytes", e.ClientMemory), numberField("memory_cap_bytes", e.MemoryCap), numberField("server_memory_bytes", e.ServerMemory),
		millisField("unbuffered_round_trips_ms", e.Unbuffered), millisField("buffered_round_trips_ms", e.Buffered),
		{"saves_nothing", strconv.FormatBool(e.SavesNothing()), true},
	}
	if in.Rate == 0 {
		return fields
	}
	return append(fields, millisField("java_flush_interval_ms", e.Java.Interval), millisField("flush_interval_ms", e.Remora.Interval),
		numberField("java_buffer_for_interval_bytes", e.Java.BufferFor), numberField("buffer_for_interval_bytes", e.Remora.BufferFor))
}

func (a *app) explainSize(in sizing.Input, e sizing.Estimate) error {
	p := a.newPrinter("", "remora", "java")
	p.record("a put in memory", byteSize(e.Held), byteSize(e.JavaHeap))
	p.record("a put on the wire", byteSize(e.Wire), byteSize(e.Wire))
	p.record("puts in a flush of "+byteSize(in.Buffer), strconv.Itoa(e.Remora.Puts), strconv.Itoa(e.Java.Puts))
	p.record("requests in a flush", strconv.Itoa(e.Remora.Requests), strconv.Itoa(e.Java.Requests))
	if in.Rate > 0 {
		p.record("the buffer fills in", e.Remora.Interval.Round(time.Millisecond).String(), e.Java.Interval.Round(time.Millisecond).String())
		p.record("buffer that fills in "+in.Interval.String(), byteSize(e.Remora.BufferFor), byteSize(e.Java.BufferFor))
	}
	p.table.flush()
	fmt.Fprintf(p.out, "\nClients: %s of buffers (%s x %d writers). While servers are slow, Remora holds at most %s.\n",
		byteSize(e.ClientMemory), byteSize(in.Buffer), in.Writers, byteSize(e.MemoryCap))
	fmt.Fprintf(p.out, "Servers: up to %s (%s x %d handlers x %d servers).\n", byteSize(e.ServerMemory), byteSize(in.Buffer), in.Handlers, in.Servers)
	if e.SavesNothing() {
		fmt.Fprintln(p.out, "Rows are so large that each takes a request of its own, so this buffer saves no round trips.")
	} else {
		fmt.Fprintf(p.out, "Round trips: %v for a flush, in place of %v for its puts one by one.\n", e.Buffered, e.Unbuffered)
	}
	if e.Remora.Interval > bulk.DefaultMaxAge {
		fmt.Fprintf(p.out, "At this rate Remora flushes by age first, every %v, unless MaxAge is raised.\n", bulk.DefaultMaxAge)
	}
	return p.finish(nil)
}
