// Package journal keeps a writer's records on disk until they are acknowledged.
// docs/writer.md describes the format.
package journal

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// maxSegment is the size at which a new segment is begun, unless the cap is small.
const maxSegment = 16 << 20

// ErrFull means that the journal has reached its cap.
var ErrFull = errors.New("the journal is at its size limit")

// A Journal is a folder that one process has locked. It is safe for concurrent use.
type Journal struct {
	Identity
	dir   string
	limit int64
	lock  *flock.Flock

	mu sync.Mutex
	// segments are in order. current, unless it is nil, is the last, and takes new records.
	segments   []*segment
	current    *segment
	lastNumber int64
	size       int64
	rejected   *file
	scratch    []byte
	// appended counts records, and newFile is set if the folder has changed since a sync.
	appended int64
	newFile  bool
	// ackLost is set once an acknowledgement could not be recorded.
	ackLost bool

	// syncing is held across a sync, so that those who wait share the next.
	syncing sync.Mutex
	synced  int64
	syncErr error
}

// A segment is a file of records, and a file of the offsets of those that are done.
type segment struct {
	path           string // without its extension
	log, acks      *file
	pending        int
	dirty, damaged bool
}

// A Ref names a record.
type Ref struct {
	segment *segment
	offset  int64
}

// Open locks a folder, which it creates if need be, for one table of one cluster. It
// shows each record there to visit, in order.
func Open(dir, cluster, table string, limit int64, visit Visitor) (_ *Journal, _ []Damage, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, nil, err
	}
	j := &Journal{dir: dir, limit: limit, lock: flock.New(filepath.Join(dir, "lock"))}
	if locked, err := j.lock.TryLock(); err != nil {
		return nil, nil, err
	} else if !locked {
		return nil, nil, fmt.Errorf("%s is in use by another writer", dir)
	}
	var damage []Damage
	if j.Identity, err = claim(dir, cluster, table); err == nil {
		damage, err = j.recover(visit)
	}
	if err != nil {
		return nil, nil, errors.Join(err, j.release())
	}
	return j, damage, nil
}

func segmentPath(dir string, number int64) string {
	return filepath.Join(dir, fmt.Sprintf("%019d", number))
}

func (j *Journal) openSegment(number int64) (s *segment, err error) {
	s = &segment{path: segmentPath(j.dir, number), dirty: true}
	if s.log, err = openFile(s.path + ".log"); err != nil {
		return nil, err
	}
	if s.acks, err = openFile(s.path + ".ack"); err != nil {
		return nil, errors.Join(err, s.log.Close())
	}
	j.segments, j.lastNumber, j.newFile = append(j.segments, s), number, true
	j.size += s.log.size + s.acks.size
	return s, nil
}

// Append adds a record. Once it has returned, the record outlives the process.
func (j *Journal) Append(payload []byte) (_ Ref, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	n := int64(headerSize + len(payload))
	if s := j.current; s != nil && (s.log.size+n > min(maxSegment, j.limit/4) || j.size+n > j.limit && s.pending == 0) {
		j.current = nil
		j.sweep()
	}
	if j.size+n > j.limit && j.size > 0 {
		return Ref{}, ErrFull
	}
	if j.current == nil {
		// No number is used twice, so no stray file of acknowledgements can apply to it.
		if j.current, err = j.openSegment(max(j.lastNumber+1, time.Now().UnixNano())); err != nil {
			return Ref{}, err
		}
	}
	s := j.current
	ref := Ref{s, s.log.size}
	if err := j.append(s.log, payload); err != nil {
		j.current = nil // once it is done, removing it frees some of the disk
		j.sweep()
		return Ref{}, err
	}
	s.pending, s.dirty, j.size, j.appended = s.pending+1, true, j.size+n, j.appended+1
	return ref, nil
}

// Ack marks records as done. If that cannot be recorded they may be replayed, which
// does no harm.
func (j *Journal) Ack(refs []Ref) {
	j.mu.Lock()
	defer j.mu.Unlock()
	var payload []byte
	for len(refs) > 0 {
		s, last := refs[0].segment, int64(0)
		for payload = payload[:0]; len(refs) > 0 && refs[0].segment == s; refs = refs[1:] {
			payload, last = binary.AppendVarint(payload, refs[0].offset-last), refs[0].offset
			s.pending--
		}
		before := s.acks.size
		j.ackLost = j.append(s.acks, payload) != nil || j.ackLost
		j.size += s.acks.size - before
	}
	j.sweep()
}

// sweep removes the segments that are done.
//
// Replay repeats every later write to a row along with an earlier one. So a segment
// goes only when the acknowledgements of all older ones are safe on disk.
func (j *Journal) sweep() {
	for i := 0; i < len(j.segments); i++ {
		s := j.segments[i]
		if s.pending > 0 || s == j.current {
			continue
		}
		if i > 0 && j.ackLost || slices.ContainsFunc(j.segments[:i], func(older *segment) bool { return older.acks.Sync() != nil }) {
			return
		}
		if s.remove() != nil {
			j.ackLost = true // it may come back
		}
		j.segments, j.size = slices.Delete(j.segments, i, i+1), j.size-s.log.size-s.acks.size
		i--
	}
	j.ackLost = j.ackLost && len(j.segments) > 0
}

func (s *segment) close() error { return errors.Join(s.log.Close(), s.acks.Close()) }

// remove keeps a damaged log under another name, for whoever wants to look into it.
func (s *segment) remove() error {
	_ = s.close() // nothing in the files is needed
	var err error
	if s.damaged {
		err = os.Rename(s.path+".log", s.path+".damaged")
	} else {
		err = os.Remove(s.path + ".log")
	}
	if err != nil {
		return err
	}
	return os.Remove(s.path + ".ack")
}

// Sync returns once every record so far would outlive a loss of power. After a
// failure the system may have dropped the data, so it goes on failing.
func (j *Journal) Sync() error {
	j.mu.Lock()
	wanted := j.appended
	j.mu.Unlock()

	j.syncing.Lock()
	defer j.syncing.Unlock()
	if j.synced >= wanted || j.syncErr != nil {
		return j.syncErr
	}
	j.mu.Lock()
	var logs []*file
	for _, s := range j.segments {
		if s.dirty {
			logs, s.dirty = append(logs, s.log), false
		}
	}
	newFile := j.newFile
	j.synced, j.newFile = j.appended, false
	j.mu.Unlock()

	for _, log := range logs {
		if err := log.Sync(); !errors.Is(err, os.ErrClosed) { // a closed one is done
			j.syncErr = errors.Join(j.syncErr, err)
		}
	}
	if newFile {
		j.syncErr = errors.Join(j.syncErr, syncDir(j.dir))
	}
	return j.syncErr
}

// Size returns the bytes that count against the cap.
func (j *Journal) Size() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.size
}

// Close syncs what is not done, and unlocks the folder.
func (j *Journal) Close() error {
	j.mu.Lock()
	j.current = nil
	j.sweep()
	j.mu.Unlock()
	return errors.Join(j.Sync(), j.release())
}

func (j *Journal) release() (err error) {
	for _, s := range j.segments {
		err = errors.Join(err, s.close())
	}
	if j.rejected != nil {
		err = errors.Join(err, j.rejected.Close())
	}
	return errors.Join(err, j.lock.Unlock())
}
