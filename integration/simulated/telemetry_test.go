//go:build !race

package simulated

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/remoratest"
	"github.com/remora-hbase/remora/telemetry"
)

func TestStateAndLogShowACutOff(t *testing.T) {
	simulate(t, func(w *world) {
		var log bytes.Buffer
		cfg := w.ClientConfig()
		cfg.Logger, cfg.Warm = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})), []string{"t"}
		client, err := remora.ConnectConfig(w.Context(), cfg)
		w.want(err, nil)
		defer client.Close()
		table, key := client.Table("t"), w.far+"private"
		w.Inject(remoratest.Fault{Calls: remoratest.Writes, Times: 2, Exception: "org.apache.hadoop.hbase.RegionTooBusyException"})
		w.want(put(table, key), nil)

		var calls sync.WaitGroup
		thaw := w.FreezeServer(w.farServer)
		for range 2 { // one is sent, and the next is held
			calls.Go(func() { w.want(put(table, key), nil) })
			time.Sleep(2 * time.Second)
		}
		state := client.State()
		far := slices.DeleteFunc(slices.Clone(state.Servers), func(s telemetry.Server) bool { return !s.CutOff })
		if state.Calls != 2 || state.Retries != 2 || !slices.Equal(state.Tables, []telemetry.Table{{Name: "t", Regions: 2}}) ||
			len(far) != 1 || far[0].Held != 1 || far[0].Calls != 1 || far[0].Requests == 0 || far[0].SlowRegions != 1 || far[0].Sockets == 0 {
			w.Errorf("while frozen: %+v", state)
		}
		thaw()
		calls.Wait()
		time.Sleep(time.Second)
		if state := client.State(); state.Calls+state.Bytes != 0 || slices.ContainsFunc(state.Servers, func(s telemetry.Server) bool { return s.CutOff }) {
			w.Errorf("afterwards: %+v", state)
		}
		client.Close()
		for _, want := range []string{"connected", "cause=RegionTooBusyException", `WARN msg="the server has stopped answering`, "no longer cut off"} {
			if !strings.Contains(log.String(), want) || strings.Contains(log.String(), "private") {
				w.Fatalf("the log lacks %q, or has a key:\n%s", want, &log)
			}
		}
	})
}

// With compression, as with TLS and Kerberos, opening a connection waits for the server.
func TestFrozenHandshakeKeepsDeadlines(t *testing.T) {
	simulate(t, func(w *world) {
		table := w.connect("compression=gzip&timeout=25s").Table("t")
		thaw := w.FreezeServer(w.farServer)
		w.takes(25*time.Second, 25*time.Second+20*time.Millisecond, context.DeadlineExceeded, func() error {
			_, err := table.Increment(context.Background(), w.far, "d:n", 1)
			if e, ok := err.(*hbase.OpError); !ok || e.OutcomeUnknown { //nolint:errorlint // never wrapped
				w.Errorf("got %v, want a write that was never sent", err)
			}
			return err
		})
		w.takes(0, 0, nil, func() error { return put(table, w.near) })
		thaw()
		synctest.Wait()
		w.takes(0, time.Second, nil, func() error { return put(table, w.far) })
	})
}
