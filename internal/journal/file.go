package journal

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"slices"
)

// A frame is a header of three little-endian uint32s, and then a payload. The header
// holds the payload's length, its checksum, and a checksum of those two together with
// the frame's offset and the journal's salt. So the next sound frame can be found after
// damage, and no bytes that a user has stored can pass for one.
const headerSize = 12

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func headerSum(salt uint32, offset int64, header []byte) uint32 {
	return crc32.Update(salt^uint32(offset), castagnoli, header[:8])
}

// A file is a sequence of frames that grows at its end.
type file struct {
	*os.File
	size int64
}

func openFile(path string) (*file, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &file{f, info.Size()}, nil
}

// append writes a frame, or leaves the file as it was.
func (j *Journal) append(f *file, payload []byte) error {
	b := binary.LittleEndian.AppendUint32(j.scratch[:0], uint32(len(payload)))
	b = binary.LittleEndian.AppendUint32(b, crc32.Checksum(payload, castagnoli))
	b = append(binary.LittleEndian.AppendUint32(b, headerSum(j.Salt, f.size, b)), payload...)
	const keptScratch = 1 << 20
	if cap(b) <= keptScratch {
		j.scratch = b
	}
	if _, err := f.WriteAt(b, f.size); err != nil {
		_ = f.Truncate(f.size) // what is left reads as a torn tail, or is written over
		return err
	}
	f.size += int64(len(b))
	return nil
}

// A reading is what is wrong with a file.
type reading struct {
	// damaged counts the bytes between sound frames, and of whole frames after them.
	// torn counts those at the end that a write did not finish.
	damaged, torn int64
}

// readFile visits the sound frames of a file, which can be missing.
func readFile(path string, salt uint32, visit func(offset int64, payload []byte)) (reading, error) {
	b, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return reading{}, nil
	}
	return readFrames(b, salt, visit), err
}

func readFrames(b []byte, salt uint32, visit func(offset int64, payload []byte)) (r reading) {
	length := func(at int) (int64, bool) {
		h := b[at:]
		if len(h) < headerSize || headerSum(salt, int64(at), h) != binary.LittleEndian.Uint32(h[8:]) {
			return 0, false
		}
		n := int64(binary.LittleEndian.Uint32(h))
		return n, n > 0
	}
	sound := 0 // the end of the last sound frame
	for at := 0; at < len(b); {
		n, ok := length(at)
		if !ok || n > int64(len(b)-at-headerSize) {
			at++
			continue
		}
		end := at + headerSize + int(n)
		if payload := b[at+headerSize : end : end]; crc32.Checksum(payload, castagnoli) == binary.LittleEndian.Uint32(b[at+4:]) {
			r.damaged, sound = r.damaged+int64(at-sound), end
			visit(int64(at), payload)
		}
		at = end
	}
	// A crash leaves the start of a frame or, after a loss of power, zeros.
	tail := b[sound:]
	n, ok := length(sound)
	if len(tail) < headerSize || ok && n > int64(len(tail)-headerSize) || !slices.ContainsFunc(tail, func(c byte) bool { return c != 0 }) {
		r.torn = int64(len(tail))
	} else {
		r.damaged += int64(len(tail))
	}
	return r
}
