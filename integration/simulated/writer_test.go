//go:build !race

package simulated

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/journal"
	"github.com/remora-hbase/remora/remoratest"
	"github.com/remora-hbase/remora/sizing"
	"github.com/remora-hbase/remora/writer"
)

func (w *world) open(cfg writer.Config) *writer.Writer {
	w.Helper()
	cfg.MemoryOnly = cfg.Journal == ""
	buffer, err := writer.Open(background, w.connect(""), "t", cfg)
	w.want(err, nil)
	w.Cleanup(func() { _ = buffer.Close(background) })
	return buffer
}

func value(v string) hbase.Values { return hbase.Values{"d:q": []byte(v)} }

func (w *world) holds(key, want string) {
	w.Helper()
	row, _ := w.Client().Table("t").Get(background, key)
	if got, _ := row.Value("d:q"); string(got) != want {
		w.Errorf("row %s holds %q, want %q", key, got, want)
	}
}

func (w *world) report(err error) *writer.Error {
	w.Helper()
	e, ok := errors.AsType[*writer.Error](err)
	if !ok {
		w.Fatalf("got %v, want a *writer.Error", err)
	}
	return e
}

func TestWriterHasNoLossyDefault(t *testing.T) {
	simulate(t, func(w *world) {
		_, err := writer.Open(background, w.Client(), "t", writer.Config{})
		w.want(err, hbase.ErrInvalid)
		buffer := w.open(writer.Config{})
		for _, m := range []*hbase.Mutation{hbase.NewIncrement("r").Add("d:n", 1), hbase.NewDeleteNewest("r", "d:q"), hbase.NewPut("r"), nil} {
			w.want(buffer.Add(background, m), hbase.ErrInvalid)
		}
		w.want(buffer.Sync(), hbase.ErrInvalid)
		w.want(buffer.Close(background), nil)
		w.want(buffer.Put(background, "r", value("v")), writer.ErrClosed)
	})
}

// W9.
func TestWriterFlushesByAgeAndCount(t *testing.T) {
	simulate(t, func(w *world) {
		buffer := w.open(writer.Config{MaxAge: 300 * time.Millisecond, MaxRows: 10_000})
		time.Sleep(time.Second)
		w.want(buffer.Put(background, "a1", value("v")), nil)
		time.Sleep(299 * time.Millisecond)
		w.holds("a1", "")
		time.Sleep(2 * time.Millisecond)
		w.holds("a1", "v")

		for i := range 20_000 {
			w.want(buffer.Put(background, fmt.Sprint("a", i), value("")), nil)
			synctest.Wait()
		}
		// 10,000 rows are past what one request holds.
		if s := buffer.Stats(); s.Written != 20_001 || s.Flushes != 3 || s.Requests != 1+2*3 || s.BytesHeld != 0 {
			w.Errorf("%+v", s)
		}
	})
}

func TestSizingPredictsTheWritersStats(t *testing.T) {
	for _, in := range []sizing.Input{
		{Columns: 4, ValueBytes: 102, Buffer: 100_000},
		{Columns: 1, ValueBytes: 0, Buffer: 500_000},
		{Columns: 200, ValueBytes: 30_000, Buffer: 12 << 20},
		{Columns: 1, ValueBytes: 300_000, Buffer: 200_000},
	} {
		simulate(t, func(w *world) {
			in.KeyBytes, in.Servers, in.Rate = 10, 2, 1000
			e, err := sizing.Of(in)
			w.want(err, nil)
			buffer := w.open(writer.Config{BufferSize: in.Buffer, MaxAge: time.Hour})
			start := time.Now()
			for i := range 2 * e.Remora.Puts {
				put := hbase.NewPut(fmt.Sprintf("%c%09d", "az"[i%2], i))
				for c := range in.Columns {
					put.Set(fmt.Sprintf("d:%08d", c), make([]byte, (in.ValueBytes+in.Columns-1-c)/in.Columns))
				}
				w.want(buffer.Add(background, put), nil)
				if held := buffer.Stats().BytesHeld; i == 0 && e.Remora.Puts > 1 && held != e.Held {
					w.Errorf("a put holds %d bytes, and %d were predicted", held, e.Held)
				}
				time.Sleep(time.Millisecond)
			}
			s := buffer.Stats()
			if got := (sizing.Flush{Puts: int(s.RowsPerFlush()), Requests: int(s.Requests / s.Flushes), Interval: time.Since(start) / 2}); got != e.Remora ||
				s.Pending != 0 || e.SavesNothing() != (s.Requests == s.Written) {
				w.Errorf("%+v was predicted as %+v, and gave %+v", in, e.Remora, s)
			}
		})
	}
}

func TestSlowServerHoldsUpNoOther(t *testing.T) {
	simulate(t, func(w *world) {
		buffer := w.open(writer.Config{BufferSize: 1000, MaxMemory: 100_000, NoWait: true})
		thaw := w.FreezeServer(w.farServer)
		accepted := int64(0)
		for buffer.Put(background, fmt.Sprint(w.far, accepted), value("v")) == nil {
			accepted++
		}
		for i := range 5000 {
			w.want(buffer.Put(background, fmt.Sprint(w.near, i), value("v")), nil)
			time.Sleep(10 * time.Millisecond)
		}
		if time.Sleep(time.Second); buffer.Stats().Pending != accepted {
			w.Errorf("%d were for the frozen server, and the stats are %+v", accepted, buffer.Stats())
		}
		thaw()
		w.want(buffer.Flush(background), nil)
		w.holds(w.far+"0", "v")
	})
}

// W8 and W10.
func TestWriterWithNoServers(t *testing.T) {
	simulate(t, func(w *world) {
		buffer := w.open(writer.Config{MaxMemory: 100_000})
		w.StopServer(0)
		w.StopServer(1)
		var err error
		for i := 0; err == nil; i++ {
			err = buffer.Put(background, fmt.Sprint("az"[i%2:], i), value("v"))
		}
		s := buffer.Stats()
		if w.want(err, writer.ErrFull); s.BytesHeld > 100_000 || !errors.Is(err, context.DeadlineExceeded) {
			w.Errorf("%v, with %+v", err, s)
		}
		if e := w.report(buffer.Flush(background)); e.Pending != int(s.Added) || e.Failed != 0 || !errors.Is(e, context.DeadlineExceeded) {
			w.Errorf("Flush: %v", e)
		}
		if e := w.report(buffer.Close(background)); len(e.Failures) != int(s.Added) || !errors.Is(e, hbase.ErrOutcomeUnknown) {
			w.Errorf("Close: %v", e)
		}
	})
}

func TestWriterOutlastsADisabledTable(t *testing.T) {
	simulate(t, func(w *world) {
		buffer, a := w.open(writer.Config{}), admin.New(w.Client())
		w.want(a.DisableTable(background, "t"), nil)
		w.want(buffer.Put(background, "r", value("v")), nil)
		w.takes(0, time.Second, hbase.ErrTableDisabled, func() error { return buffer.Flush(background) })
		w.want(a.EnableTable(background, "t"), nil)
		w.want(buffer.Close(background), nil)
		w.holds("r", "v")
	})
}

// On this clock the writes all share a stamp, so only their order can tell them apart.
func TestRowKeepsItsOrderAcrossAMove(t *testing.T) {
	simulate(t, func(w *world) {
		buffer := w.open(writer.Config{MaxRows: 1})
		w.Inject(remoratest.Fault{Calls: remoratest.Writes, Times: 1, Delay: time.Second})
		w.want(buffer.Put(background, w.far, value("1")), nil)
		synctest.Wait()
		w.MoveRegion("t", w.far)
		w.want(buffer.Put(background, w.far+"x", value("learns of the move")), nil)
		synctest.Wait()
		w.want(buffer.Put(background, w.far, value("2")), nil)
		w.want(buffer.Flush(background), nil)
		w.holds(w.far, "2")
	})
}

func TestSkewIsRefused(t *testing.T) {
	for skew, want := range map[time.Duration]error{
		4 * time.Second: nil, -4 * time.Second: nil, 6 * time.Second: writer.ErrClockSkew, -6 * time.Second: writer.ErrClockSkew,
	} {
		simulate(t, func(w *world) {
			w.AdvanceClock(skew)
			buffer, err := writer.Open(background, w.Client(), "t", writer.Config{MemoryOnly: true})
			if w.want(err, want); err == nil {
				w.want(buffer.Close(background), nil)
			}
		})
	}
}

func TestJournalKeepsWhatCloseCouldNotSend(t *testing.T) {
	dir := t.TempDir()
	simulate(t, func(w *world) {
		buffer := w.open(writer.Config{Journal: dir})
		lost := w.Inject(remoratest.Fault{Calls: remoratest.Writes, Exception: remoratest.RegionTooBusy})
		for _, key := range []string{"damaged", "kept", "newer", "deleted"} {
			w.want(buffer.Put(background, key, value("old")), nil)
		}
		w.want(buffer.Put(background, "typo", hbase.Values{"e:q": nil}), nil)
		w.want(buffer.Sync(), nil)
		if e := w.report(buffer.Close(background)); e.Pending != 5 || !errors.Is(e, hbase.ErrServerBusy) {
			w.Errorf("Close: %v", e)
		}
		lost.Remove()
		table := w.Client().Table("t")
		w.want(errors.Join(table.Put(background, "newer", value("new")), table.Delete(background, "deleted")), nil)
		logs, _ := filepath.Glob(filepath.Join(dir, "*.log"))
		b, err := os.ReadFile(logs[0])
		w.want(errors.Join(err, os.WriteFile(logs[0], []byte(strings.Replace(string(b), "damaged", "dam4ged", 1)), 0o600)), nil)

		e := w.report(w.open(writer.Config{Journal: dir}).Close(background))
		if e.Failed != 1 || !errors.Is(e, hbase.ErrFamilyNotFound) || !errors.Is(e, writer.ErrDamaged) {
			w.Errorf("the replay: %v", e)
		}
		for key, want := range map[string]string{"kept": "old", "newer": "new", "deleted": "", "dam4ged": ""} {
			w.holds(key, want)
		}
		if s, err := journal.Inspect(dir); err != nil || s.Pending != 0 || len(s.Rejected) != 1 || len(s.Damage) != 0 {
			w.Errorf("%+v, %v", s, err)
		}

		w.want(admin.New(w.Client()).AlterTable(background, "t", func(s *hbase.TableSchema) error {
			s.Families = append(s.Families, hbase.Family{Name: "e"})
			return nil
		}), nil)
		w.want(w.open(writer.Config{Journal: dir, RetryRejected: true}).Close(background), nil)
		w.want(get(table, "typo"), nil)
	})
	simulate(t, func(w *world) {
		if _, err := writer.Open(background, w.Client(), "t", writer.Config{Journal: dir}); err == nil || !strings.Contains(err.Error(), "in cluster") {
			w.Errorf("another cluster gave %v", err)
		}
	})
}

func TestFullJournalMakesAddWait(t *testing.T) {
	simulate(t, func(w *world) {
		buffer := w.open(writer.Config{Journal: w.TempDir(), MaxJournal: 5000})
		w.Inject(remoratest.Fault{Delay: 10 * time.Millisecond})
		for i := range 2000 {
			w.want(buffer.Put(background, fmt.Sprint(i), value("v")), nil)
			if size := buffer.Stats().JournalBytes; size > 5500 { // acknowledgements are never refused
				w.Fatalf("the journal has %d bytes", size)
			}
		}
		w.want(buffer.Close(background), nil)
	})
}

func TestFlushesThatOverlapAllHearOfAFailure(t *testing.T) {
	simulate(t, func(w *world) {
		buffer := w.open(writer.Config{})
		w.Inject(remoratest.Fault{Delay: 10 * time.Millisecond})
		w.want(buffer.Put(background, "r", hbase.Values{"missing:q": nil}), nil)
		var c tally
		for range 3 {
			c.Go(func() {
				w.takes(0, time.Second, hbase.ErrFamilyNotFound, func() error { return buffer.Flush(background) })
			})
		}
		c.Wait()
		w.want(buffer.Close(background), nil)
	})
}
