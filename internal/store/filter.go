package store

import (
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/internal/pb"
)

// A Filter is a server-side filter with its state. For each row a scan calls
// skipsKey, then cell and transform for each cell, then trim, dropsRow and reset.
type Filter struct {
	skipsKey  func(row string) bool
	cell      func(*Cell) verdict
	hint      func(*Cell) *Cell
	transform func(*Cell)
	trim      func([]Cell) []Cell
	dropsRow  func() bool
	reset     func()
	// done means that no more rows can pass.
	done func() bool
	// needs says whether a family's cells count in judging a row.
	needs func(family string) bool
	// judgesRows means that trim applies. seeks means that the filter is one that
	// gives hints, which an AND asks even once the cell has failed.
	judgesRows, seeks bool

	fault *error
}

// Err returns the first failure to compare a cell.
func (f *Filter) Err() error {
	if f == nil {
		return nil
	}
	return *f.fault
}

// JudgesRows reports whether the filter needs to see rows whole.
func (f *Filter) JudgesRows() bool { return f != nil && f.judgesRows }

var (
	include = verdict{keep: true}
	skip    = verdict{}
)

func includeIf(ok bool, otherwise step) verdict {
	if ok {
		return include
	}
	return verdict{step: otherwise}
}

// A builder turns messages into filters, and keeps the first fault in them.
type builder struct {
	reverse bool
	depth   int
	err     error
}

const (
	javaPackage = "org.apache.hadoop.hbase.filter."
	maxDepth    = 200
)

// NewFilter returns the filter for a message, or nil if that is nil. A class that
// is not one of HBase's own matches errors.ErrUnsupported.
func NewFilter(m *pb.Filter, reverse bool) (*Filter, error) {
	if m == nil {
		return nil, nil
	}
	b := &builder{reverse: reverse}
	f := b.filter(m)
	return f, b.err
}

func (b *builder) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *builder) require(ok bool, why string) {
	if !ok {
		b.fail(errors.New(why))
	}
}

func decode[M proto.Message](b *builder, data []byte, m M) M {
	b.fail(proto.Unmarshal(data, m))
	return m
}

// filter starts from one that passes everything, and has its class change that.
func (b *builder) filter(m *pb.Filter) *Filter {
	never := func() bool { return false }
	f := &Filter{
		cell: func(*Cell) verdict { return include }, hint: func(*Cell) *Cell { return nil }, transform: func(*Cell) {},
		trim: func(cells []Cell) []Cell { return cells }, dropsRow: never, reset: func() {}, done: never,
		needs: func(string) bool { return true }, fault: &b.err,
	}
	f.skipsKey = func(string) bool { return f.done() }
	b.depth++
	defer func() { b.depth-- }()
	b.require(b.depth <= maxDepth, "filters are nested too deeply")
	class, data := strings.TrimPrefix(m.GetName(), javaPackage), m.GetSerializedFilter()
	if b.err == nil && !b.compound(f, class, data) && !b.ofRows(f, class, data) && !b.ofCells(f, class, data) {
		b.fail(fmt.Errorf("filter class %s: %w", m.GetName(), errors.ErrUnsupported))
	}
	return f
}
