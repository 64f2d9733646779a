package wire

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
)

// selectionFields are the numbers under which a Get, or a Scan, says which cells
// of a row it wants.
type selectionFields struct {
	column, attribute, filter, timeRange, versions, cache, limit, offset, familyTimeRange tag
}

var (
	getFields  = selectionFields{2, 3, 4, 5, 6, 7, 8, 9, 13}
	scanFields = selectionFields{1, 2, 5, 6, 7, 8, 11, 12, 19}
)

// append checks and encodes all of g but its key.
func (n *selectionFields) append(b []byte, g *hbase.Get, reverse bool) (_ []byte, err error) {
	if min(g.Versions, g.CellLimit, g.CellOffset, g.Priority) < 0 {
		return nil, Invalid("Versions, CellLimit, CellOffset and Priority cannot be negative")
	}
	if b, err = appendColumns(b, n.column, g.Columns); err != nil {
		return nil, err
	}
	if g.Versions > 1 {
		b = appendVarint(b, n.versions, uint64(min(g.Versions, math.MaxInt32)))
	}
	// The server adds these two as ints.
	if g.CellLimit > 0 {
		b = appendVarint(b, n.limit, uint64(min(g.CellLimit, math.MaxInt32/2)))
	}
	if g.CellOffset > 0 {
		b = appendVarint(b, n.offset, uint64(min(g.CellOffset, math.MaxInt32/2)))
	}
	if g.NoCache {
		b = appendBool(b, n.cache, false)
	}
	if b, err = appendTimeRange(b, n.timeRange, g.TimeRange); err != nil {
		return nil, err
	}
	for family, r := range g.FamilyTimeRanges {
		if c, err := parseColumn(family); err != nil || c.single {
			return nil, Invalid(fmt.Sprintf("FamilyTimeRanges names %.100q, which is not a family", family))
		}
		m, err := timeRange(r)
		if err != nil {
			return nil, err
		}
		b = appendBytes(b, n.familyTimeRange, Marshal(&pb.ColumnFamilyTimeRange{ColumnFamily: &family, TimeRange: m}))
	}
	if g.Filter != nil {
		m, err := checkedFilter(g.Filter, g.Columns, reverse)
		if err != nil {
			return nil, err
		}
		b = appendBytes(b, n.filter, Marshal(m))
	}
	return appendAttributes(b, n.attribute, g.Attributes)
}

// appendColumns puts whole families last. The server lets a later entry replace
// an earlier one, so "f" followed by "f:q" would read only f:q.
func appendColumns(b []byte, field tag, names []string) ([]byte, error) {
	var families []string
	for _, name := range names {
		switch c, err := parseColumn(name); {
		case err != nil:
			return nil, err
		case c.single:
			b = appendLength(b, field, sizeField(len(c.family))+sizeField(len(c.qualifier)))
			b = appendBytes(appendBytes(b, 1, c.family), 2, c.qualifier)
		default:
			families = append(families, c.family)
		}
	}
	for _, family := range families {
		b = appendBytes(appendLength(b, field, sizeField(len(family))), 1, family)
	}
	return b, nil
}

// checkedFilter refuses a filter on a column that is not selected. The server
// would show it no such cell, and so pass every row or none.
func checkedFilter(f filter.Filter, selected []string, reverse bool) (*pb.Filter, error) {
	tested, err := filter.Check(f)
	if err != nil {
		return nil, Invalid(err.Error())
	}
	for _, column := range tested {
		family, _, _ := strings.Cut(column, ":")
		if len(selected) > 0 && !slices.Contains(selected, column) && !slices.Contains(selected, family) {
			return nil, Invalid(fmt.Sprintf("the filter tests column %.100q, so the read must select it", column))
		}
	}
	return Filter(mend(f, reverse, false)), nil
}

func timeRange(r hbase.TimeRange) (*pb.TimeRange, error) {
	to := r.To
	if to == 0 {
		to = math.MaxInt64
	}
	if r.From < 0 || to < r.From {
		return nil, Invalid(fmt.Sprintf("the time range from %d to %d is negative or backwards", r.From, r.To))
	}
	return &pb.TimeRange{From: new(uint64(r.From)), To: new(uint64(to))}, nil
}

func appendTimeRange(b []byte, field tag, r hbase.TimeRange) ([]byte, error) {
	if r == (hbase.TimeRange{}) {
		return b, nil
	}
	m, err := timeRange(r)
	return appendBytes(b, field, Marshal(m)), err
}

// reserved are the attributes that change the shape of a reply.
var reserved = map[string]bool{"_raw_": true, "_rr_": true}

func appendAttributes(b []byte, field tag, attributes hbase.Attributes) ([]byte, error) {
	for name, value := range attributes {
		if reserved[name] {
			return nil, fmt.Errorf("attribute %s: %w", name, errors.ErrUnsupported)
		}
		b = appendAttribute(b, field, name, value)
	}
	return b, nil
}

func appendAttribute(b []byte, field tag, name string, value []byte) []byte {
	b = appendLength(b, field, 2+protowire.SizeBytes(len(name))+protowire.SizeBytes(len(value)))
	return appendBytes(appendBytes(b, 1, name), 2, value)
}
