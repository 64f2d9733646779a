package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	rejectedFile = "rejected"
	// maxRejected caps that file. It is apart from the journal's own cap, so that
	// rejected records never block others.
	maxRejected = 256 << 20
)

// A Rejection is a record that can never succeed, and why.
type Rejection struct {
	Payload []byte
	Cause   string
}

// Reject sets records aside, durably. The caller then acknowledges them. It returns
// ErrFull if too many have been.
func (j *Journal) Reject(rejections []Rejection) (err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.rejected == nil {
		if j.rejected, err = openFile(filepath.Join(j.dir, rejectedFile)); err != nil {
			return err
		}
	}
	if j.rejected.size > maxRejected {
		return ErrFull
	}
	for _, r := range rejections {
		if err := j.append(j.rejected, append(protowire.AppendString(nil, r.Cause), r.Payload...)); err != nil {
			return err
		}
	}
	return errors.Join(j.rejected.Sync(), syncDir(j.dir))
}

func readRejected(dir string, salt uint32) (rejections []Rejection, damage []Damage, _ error) {
	path := filepath.Join(dir, rejectedFile)
	r, err := readFile(path, salt, func(_ int64, payload []byte) {
		if cause, n := protowire.ConsumeString(payload); n > 0 {
			rejections = append(rejections, Rejection{payload[n:], cause})
		}
	})
	if r.damaged > 0 {
		damage = []Damage{{path, r.damaged}}
	}
	return rejections, damage, err
}

// Revive turns the records that were set aside back into pending ones, and shows each
// to visit. It is for a journal that has just been opened.
func (j *Journal) Revive(visit Visitor) ([]Damage, error) {
	rejections, damage, err := readRejected(j.dir, j.Salt)
	if err != nil {
		return nil, err
	}
	for _, r := range rejections {
		ref, err := j.Append(r.Payload)
		if err != nil {
			return nil, err
		}
		if !visit(r.Payload, ref, false) {
			j.Ack([]Ref{ref})
		}
	}
	if err = j.Sync(); err == nil {
		err = os.Remove(filepath.Join(j.dir, rejectedFile))
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return damage, err
}
