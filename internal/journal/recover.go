package journal

import (
	"encoding/binary"
	"os"
	"strconv"
	"strings"
)

// A Visitor is shown a record, and whether it is marked as done. It reports whether
// the record is to be acknowledged once more. It must copy what it keeps of the payload.
type Visitor func(payload []byte, ref Ref, done bool) (pending bool)

// A Damage is a file that has lost records.
type Damage struct {
	File  string
	Bytes int64
}

func segmentNumbers(dir string) (numbers []int64, _ error) {
	entries, err := os.ReadDir(dir) // in order of name, and so of number
	for _, e := range entries {
		digits, isLog := strings.CutSuffix(e.Name(), ".log")
		if n, err := strconv.ParseInt(digits, 10, 64); isLog && err == nil && len(digits) == 19 {
			numbers = append(numbers, n)
		}
	}
	return numbers, err
}

// readSegment visits a segment's records. Only the last can have a torn tail; in any
// other, that is damage.
func readSegment(path string, salt uint32, last bool, visit func(payload []byte, offset int64, done bool)) (reading, error) {
	done := map[int64]bool{}
	if _, err := readFile(path+".ack", salt, func(_ int64, payload []byte) {
		for offset := int64(0); len(payload) > 0; {
			step, n := binary.Varint(payload)
			if n <= 0 {
				return
			}
			offset, payload = offset+step, payload[n:]
			done[offset] = true
		}
	}); err != nil {
		return reading{}, err
	}
	r, err := readFile(path+".log", salt, func(offset int64, payload []byte) { visit(payload, offset, done[offset]) })
	if !last {
		r = reading{damaged: r.damaged + r.torn}
	}
	return r, err
}

func (j *Journal) recover(visit Visitor) (damage []Damage, _ error) {
	numbers, err := segmentNumbers(j.dir)
	if err != nil {
		return nil, err
	}
	for i, number := range numbers {
		s, err := j.openSegment(number)
		if err != nil {
			return nil, err
		}
		r, err := readSegment(s.path, j.Salt, i == len(numbers)-1, func(payload []byte, offset int64, done bool) {
			if visit(payload, Ref{s, offset}, done) {
				s.pending, j.appended = s.pending+1, j.appended+1
			}
		})
		if err == nil && r.torn > 0 {
			s.log.size, j.size = s.log.size-r.torn, j.size-r.torn
			err = s.log.Truncate(s.log.size)
		}
		if err != nil {
			return nil, err
		}
		if s.damaged = r.damaged > 0; s.damaged {
			damage = append(damage, Damage{s.path + ".log", r.damaged})
		}
	}
	j.sweep()
	return damage, nil
}

// A Status is what a folder holds.
type Status struct {
	Identity
	// Pending counts the records that are not done, and Bytes their size.
	Pending, Bytes int64
	Damage         []Damage
	Rejected       []Rejection
}

// Inspect reads a folder without locking or changing it.
func Inspect(dir string) (s Status, err error) {
	if s.Identity, err = ReadIdentity(dir); err != nil {
		return s, err
	}
	numbers, err := segmentNumbers(dir)
	if err != nil {
		return s, err
	}
	for i, number := range numbers {
		path := segmentPath(dir, number)
		r, err := readSegment(path, s.Salt, i == len(numbers)-1, func(payload []byte, _ int64, done bool) {
			if !done {
				s.Pending, s.Bytes = s.Pending+1, s.Bytes+int64(len(payload))
			}
		})
		if err != nil {
			return s, err
		}
		if r.damaged > 0 {
			s.Damage = append(s.Damage, Damage{path + ".log", r.damaged})
		}
	}
	var damage []Damage
	s.Rejected, damage, err = readRejected(dir, s.Salt)
	s.Damage = append(s.Damage, damage...)
	return s, err
}
