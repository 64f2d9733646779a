package thriftwire

import (
	"context"

	thrift "github.com/apache/thrift/lib/go/thrift"
)

// A Writer writes a message that is not generated, to spare a copy of its rows or to keep
// a map in order. Writing to a Conn's memory cannot fail.
type Writer struct{ P thrift.TProtocol }

// Begin begins a struct.
func (w Writer) Begin() { _ = w.P.WriteStructBegin(never, "") }

// End ends a struct.
func (w Writer) End() {
	_ = w.P.WriteFieldStop(never)
	_ = w.P.WriteStructEnd(never)
}

// Field begins a field, whose value is written next.
func (w Writer) Field(id int16, kind thrift.TType) { _ = w.P.WriteFieldBegin(never, "", kind, id) }

// List begins a field that is a list of n structs.
func (w Writer) List(id int16, n int) {
	w.Field(id, thrift.LIST)
	_ = w.P.WriteListBegin(never, thrift.STRUCT, n)
}

// Map begins a field that is a map of n strings to structs.
func (w Writer) Map(id int16, n int) {
	w.Field(id, thrift.MAP)
	_ = w.P.WriteMapBegin(never, thrift.STRING, thrift.STRUCT, n)
}

// String writes a field.
func (w Writer) String(id int16, s string) {
	w.Field(id, thrift.STRING)
	_ = w.P.WriteString(never, s)
}

// Bytes writes a field.
func (w Writer) Bytes(id int16, b []byte) {
	w.Field(id, thrift.STRING)
	_ = w.P.WriteBinary(never, b)
}

// Long writes a field.
func (w Writer) Long(id int16, n int64) {
	w.Field(id, thrift.I64)
	_ = w.P.WriteI64(never, n)
}

// A WriteFunc is a reply that writes its field 0.
type WriteFunc func(Writer)

func (f WriteFunc) Write(_ context.Context, p thrift.TProtocol) error {
	w := Writer{p}
	w.Begin()
	f(w)
	w.End()
	return nil
}
