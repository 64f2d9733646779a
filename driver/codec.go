package driver

// A Codec compresses cell blocks as one of Hadoop's codecs does. It is safe for
// concurrent use.
type Codec interface {
	// Class is the Java class that the server runs.
	Class() string
	// Compress appends the compressed form of src to dst.
	Compress(dst, src []byte) []byte
	// Expand appends the original of src to dst. If that is longer than limit, it
	// stops early with hbase.ErrTooLarge.
	Expand(dst, src []byte, limit int) ([]byte, error)
}
