//go:build realhbase

package integration

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/journal"
	"github.com/remora-hbase/remora/writer"
)

// With this variable set, the test binary is the process that gets killed.
const victimVariable = "CRASH_TEST_VICTIM"

func init() {
	var (
		url, table, dir string
		first           int
	)
	if _, err := fmt.Sscanf(os.Getenv(victimVariable), "%q %q %q %d", &url, &table, &dir, &first); err == nil {
		log.Fatal(writeUntilKilled(url, table, dir, first))
	}
}

const sharedRows = 97

// Step n writes a row of its own, and then puts or deletes one that steps share.
func crashStep(n int) (own, shared *hbase.Mutation) {
	own, key := hbase.NewPut(fmt.Sprint(n%10, "-", n)).Set("d:q", []byte("own")), fmt.Sprint("shared", n%sharedRows)
	if n%3 == 0 {
		return own, hbase.NewDelete(key)
	}
	return own, hbase.NewPut(key).Set("d:q", fmt.Append(nil, n))
}

// writeUntilKilled prints each step once it is accepted. Given a negative first step,
// it only replays.
func writeUntilKilled(url, table, dir string, first int) error {
	ctx := context.Background()
	client, err := remora.Connect(ctx, url)
	if err != nil {
		return err
	}
	w, err := writer.Open(ctx, client, table, writer.Config{Journal: dir, BufferSize: 100_000, MaxJournal: 4 << 20})
	if err != nil {
		return err
	}
	fmt.Println("open")
	for n := first; n >= 0 && n < first+20_000; n++ {
		own, shared := crashStep(n)
		if err := errors.Join(w.Add(ctx, own), w.Add(ctx, shared)); err != nil {
			return err
		}
		fmt.Println(n)
	}
	time.Sleep(time.Minute)
	return errors.New("nobody killed this process")
}

// killVictim returns the last step that the victim accepted, or one less than first.
func killVictim(t *testing.T, table, dir string, first int, after time.Duration) (last int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), fmt.Sprintf("%s=%q %q %q %d", victimVariable, clusterURL(), table, dir, first)), os.Stderr
	out, err := cmd.StdoutPipe()
	must(t, errors.Join(err, cmd.Start()))
	last = first - 1
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if n, err := strconv.Atoi(lines.Text()); err == nil {
			last = n
		} else {
			time.AfterFunc(after, func() { _ = cmd.Process.Kill() }) // Wait says if that failed
		}
	}
	if err := cmd.Wait(); cmd.ProcessState.Exited() {
		t.Fatalf("the victim ended by itself: %v", err)
	}
	return last
}

func TestKilledWriterLosesNothing(t *testing.T) {
	kills := sized(10, 200)
	name, dir, random := createTable(t, "3", "6", "shared"), t.TempDir(), rand.New(rand.NewPCG(*seed, 0))
	client := connect(t)
	table := client.Table(name)

	// A step that was cut short is made again, so only it can be written twice. changed
	// holds the rows that someone else wrote while the journal still had them.
	next, repeated, changed := 0, map[string]bool{}, map[string]string{}
	var unacknowledged, duringReplay, pending int64
	for kill := range kills {
		replayOnly := kill%5 == 4 && pending > 0
		if replayOnly {
			killVictim(t, name, dir, -1, time.Duration(random.Int64N(int64(8*time.Millisecond))))
		} else {
			next = killVictim(t, name, dir, next, time.Duration(random.Int64N(int64(150*time.Millisecond)))) + 1
		}
		status, err := journal.Inspect(dir)
		must(t, err)
		equal(t, "damage", status.Damage, nil)
		if pending = status.Pending; pending > 0 {
			if unacknowledged++; replayOnly {
				duringReplay++
			}
		}
		again, _ := crashStep(next)
		repeated[again.Key] = true
		if next >= 2 {
			overwritten, _ := crashStep(next - 1)
			deleted, _ := crashStep(next - 2)
			changed[overwritten.Key], changed[deleted.Key] = "d:q=newer", ""
			time.Sleep(2 * time.Millisecond)
			must(t, errors.Join(table.Put(t.Context(), overwritten.Key, values("d:q=newer")), table.Delete(t.Context(), deleted.Key)))
		}
	}
	w, err := writer.Open(t.Context(), client, name, writer.Config{Journal: dir})
	must(t, err)
	own, shared := crashStep(next)
	must(t, errors.Join(w.Add(t.Context(), own), w.Add(t.Context(), shared), w.Close(t.Context())))

	want := map[string]string{}
	for n := range next + 1 {
		own, shared := crashStep(n)
		if want[own.Key], want[shared.Key] = "d:q=own", ""; shared.Kind == hbase.KindPut {
			want[shared.Key] = fmt.Sprint("d:q=", n)
		}
	}
	maps.Copy(want, changed)
	maps.DeleteFunc(want, func(_, cells string) bool { return cells == "" })
	for row, err := range table.Scan(t.Context(), hbase.Scan{Versions: 2}) {
		must(t, err)
		if len(row.Cells) > 1 && want[row.Key] == "d:q=own" && !repeated[row.Key] {
			t.Fatalf("row %s was written twice: %+v", row.Key, row)
		}
		if row.Cells = row.Cells[:1]; cellsOf(row) != want[row.Key] {
			t.Fatalf("row %s is %q, want %q", row.Key, cellsOf(row), want[row.Key])
		}
		delete(want, row.Key)
	}
	equal(t, "rows that were lost", len(want), 0)
	t.Logf("%d writes and %d kills, of which %d left unacknowledged records and %d came during replay", 2*(next+1), kills, unacknowledged, duringReplay)
	if *long && (unacknowledged < 100 || duringReplay < 20) || unacknowledged == 0 {
		t.Error("too few kills came at a bad moment")
	}
}
