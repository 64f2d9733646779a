package journal

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// reopen returns a journal, with the records that are not done and the bytes that are lost.
func reopen(t *testing.T, dir string) (j *Journal, pending []string, lost int64) {
	t.Helper()
	j, damage, err := Open(dir, "c", "t", 4000, func(payload []byte, _ Ref, done bool) bool {
		if !done {
			pending = append(pending, string(payload))
		}
		return !done
	})
	must(t, err)
	for _, d := range damage {
		lost += d.Bytes
	}
	return j, pending, lost
}

func appendAll(t *testing.T, j *Journal, records ...string) (refs []Ref) {
	t.Helper()
	for _, r := range records {
		ref, err := j.Append([]byte(r))
		must(t, err)
		refs = append(refs, ref)
	}
	return refs
}

var three = []string{"first", "second", "third"}

// altered returns what is left of three records once their file has been changed.
func altered(t *testing.T, alter func([]byte) []byte) (pending []string, lost int64) {
	t.Helper()
	dir := t.TempDir()
	j, _, _ := reopen(t, dir)
	path := appendAll(t, j, three...)[0].segment.path + ".log"
	must(t, j.Close())
	b, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, alter(b), 0o600))

	// What is appended afterwards must be read back too, with no new damage.
	j, pending, lost = reopen(t, dir)
	appendAll(t, j, "later")
	must(t, j.Close())
	j, again, lostAgain := reopen(t, dir)
	if must(t, j.Close()); !slices.Equal(again, append(slices.Clone(pending), "later")) || lostAgain > lost {
		t.Errorf("%q with %d lost became %q with %d", pending, lost, again, lostAgain)
	}
	return pending, lost
}

var ends = []int{headerSize + 5, 2*headerSize + 11, 3*headerSize + 16}

func TestTornTailIsDropped(t *testing.T) {
	for size := range ends[2] {
		whole, _ := slices.BinarySearch(ends, size+1)
		if pending, lost := altered(t, func(b []byte) []byte { return b[:size] }); !slices.Equal(pending, three[:whole]) || lost > 0 {
			t.Errorf("cut to %d bytes, it has %q and lost %d", size, pending, lost)
		}
	}
	if pending, lost := altered(t, func(b []byte) []byte { return append(b, make([]byte, 500)...) }); len(pending) != 3 || lost > 0 {
		t.Errorf("with zeros at its end, it has %q and lost %d", pending, lost)
	}
}

func TestDamageCostsOnlyItsRecord(t *testing.T) {
	for at := range ends[2] {
		hit, _ := slices.BinarySearch(ends, at+1)
		pending, lost := altered(t, func(b []byte) []byte { b[at] ^= 0x10; return b })
		if !slices.Equal(pending, slices.Delete(slices.Clone(three), hit, hit+1)) || lost != int64(headerSize+len(three[hit])) {
			t.Errorf("with byte %d changed, it has %q and lost %d", at, pending, lost)
		}
	}
}

func TestOnePendingRecordPinsOnlyItsSegment(t *testing.T) {
	dir := t.TempDir()
	j, _, _ := reopen(t, dir)
	appendAll(t, j, "stuck")
	for range 1000 {
		j.Ack(appendAll(t, j, strings.Repeat("x", 100)))
	}
	var refs []Ref
	ref, err := j.Append(make([]byte, 100))
	for ; err == nil; ref, err = j.Append(make([]byte, 100)) {
		refs = append(refs, ref)
	}
	if !errors.Is(err, ErrFull) || j.Size() > 4000 || len(refs) < 15 {
		t.Fatalf("%v after %d records, at %d bytes", err, len(refs), j.Size())
	}
	j.Ack(refs)
	must(t, j.Close())
	j, pending, _ := reopen(t, dir)
	if must(t, j.Close()); !slices.Equal(pending, []string{"stuck"}) {
		t.Errorf("pending: %q", pending)
	}
}

func TestStrangersAreRefused(t *testing.T) {
	dir := t.TempDir()
	refused := func(cluster, table, says string) {
		t.Helper()
		if _, _, err := Open(dir, cluster, table, 4000, nil); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want an error that says %q", err, says)
		}
	}
	j, _, _ := reopen(t, dir)
	appendAll(t, j, three...)
	refused("c", "t", "in use by another writer")
	must(t, j.Close())
	refused("other", "t", "not of table t in cluster other")
	refused("c", "other", "not of table other")

	path := filepath.Join(dir, identityFile)
	text, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, bytes.Replace(text, fmt.Append(nil, j.Salt), fmt.Append(nil, j.Salt^1), 1), 0o600))
	refused("c", "t", "is damaged")
	must(t, os.WriteFile(path, []byte(`{"version": 2}`), 0o600))
	refused("c", "t", "format version 2")
	must(t, os.Remove(path))
	refused("c", "t", "is not a journal")
}

func FuzzReadFrames(f *testing.F) {
	log, err := openFile(filepath.Join(f.TempDir(), "log"))
	for i := 0; i < len(three) && err == nil; i++ {
		err = new(Journal).append(log, []byte(three[i]))
	}
	b, readErr := os.ReadFile(log.Name())
	if err = errors.Join(err, readErr, log.Close()); err != nil {
		f.Fatal(err)
	}
	f.Add(b)
	f.Fuzz(func(t *testing.T, b []byte) {
		var sound int64
		r := readFrames(b, 0, func(_ int64, payload []byte) { sound += int64(headerSize + len(payload)) })
		if sound+r.damaged+r.torn != int64(len(b)) {
			t.Fatalf("%d sound bytes and %+v, of %d", sound, r, len(b))
		}
	})
}
