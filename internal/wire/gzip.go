package wire

import (
	"bytes"
	"compress/gzip"
	"io"
	"math"
	"sync"

	"github.com/remora-hbase/remora/hbase"
)

// Gzip is the driver.Codec that every release can run.
type Gzip struct{}

var gzipWriters, gzipReaders sync.Pool

// Class implements driver.Codec.
func (Gzip) Class() string { return "org.apache.hadoop.io.compress.GzipCodec" }

// Compress implements driver.Codec.
func (Gzip) Compress(dst, src []byte) []byte {
	w, ok := gzipWriters.Get().(*gzip.Writer)
	if !ok {
		w, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	}
	out := bytes.NewBuffer(dst)
	w.Reset(out)
	_, _ = w.Write(src) // a Buffer takes anything
	_ = w.Close()
	dst, *out = out.Bytes(), bytes.Buffer{} // so that the pool does not hold it
	gzipWriters.Put(w)
	return dst
}

// Expand implements driver.Codec.
func (Gzip) Expand(dst, src []byte, limit int) ([]byte, error) {
	r, ok := gzipReaders.Get().(*gzip.Reader)
	if !ok {
		r = new(gzip.Reader)
	}
	defer gzipReaders.Put(r)
	if err := r.Reset(bytes.NewReader(src)); err != nil {
		return nil, err
	}
	out := bytes.NewBuffer(dst)
	n, err := out.ReadFrom(io.LimitReader(r, min(int64(limit), math.MaxInt64-1)+1))
	if n > int64(limit) {
		return nil, hbase.ErrTooLarge
	}
	return out.Bytes(), err
}
