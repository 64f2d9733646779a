package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
)

// Version is the format that is written, and the newest that is read.
const Version = 1

const identityFile = "journal.json"

// An Identity says what a journal is for. It never changes.
type Identity struct {
	Version int    `json:"version"`
	Cluster string `json:"cluster"`
	Table   string `json:"table"`
	Salt    uint32 `json:"salt"`
	// Checksum covers the rest, since with a wrong salt every record would be unreadable.
	Checksum uint32 `json:"checksum"`
}

func (id Identity) sum() uint32 {
	return crc32.Checksum(fmt.Appendf(nil, "%d %s %s %d", id.Version, id.Cluster, id.Table, id.Salt), castagnoli)
}

// ReadIdentity returns the identity of the journal in a folder.
func ReadIdentity(dir string) (id Identity, _ error) {
	path := filepath.Join(dir, identityFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return id, fmt.Errorf("%s is not a journal: %w", dir, err)
	}
	switch err := json.Unmarshal(text, &id); {
	case id.Version > Version:
		return id, fmt.Errorf("%s has format version %d, and this release reads up to %d", path, id.Version, Version)
	case err != nil || id.Checksum != id.sum():
		return id, fmt.Errorf("%s is damaged", path)
	}
	return id, nil
}

// claim checks a folder's identity, or gives it one if it has no records.
func claim(dir, cluster, table string) (Identity, error) {
	id, err := ReadIdentity(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if numbers, listErr := segmentNumbers(dir); len(numbers) > 0 || listErr != nil {
			return id, errors.Join(err, listErr)
		}
		id = Identity{Version: Version, Cluster: cluster, Table: table, Salt: rand.Uint32()}
		id.Checksum = id.sum()
		return id, writeIdentity(dir, id)
	}
	if err == nil && (id.Cluster != cluster || id.Table != table) {
		err = fmt.Errorf("%s is the journal of table %s in cluster %s, not of table %s in cluster %s", dir, id.Table, id.Cluster, table, cluster)
	}
	return id, err
}

func writeIdentity(dir string, id Identity) error {
	path := filepath.Join(dir, identityFile)
	f, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(f).Encode(id), f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), path); err != nil {
		return err
	}
	_ = syncDir(filepath.Dir(dir)) // the folder may be new, but its parent need not be readable
	return syncDir(dir)
}

func syncDir(dir string) error {
	if runtime.GOOS == "windows" { // which has no such call
		return nil
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
