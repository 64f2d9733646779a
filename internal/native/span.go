package native

import (
	"fmt"
	"strings"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/wire"
)

// A span is the keys that a scan has yet to read, in the order it reads them.
type span struct {
	from, to wire.Bound
	reverse  bool
	compare  func(a, b string) int
}

func newSpan(table string, s *hbase.Scan) (span, error) {
	for _, key := range []string{s.Start, s.Stop, s.Prefix} {
		if key != "" {
			if err := wire.CheckKey(key); err != nil {
				return span{}, err
			}
		}
	}
	compare := strings.Compare
	if table == locate.MetaTable {
		compare = locate.CompareMeta
	}
	low, high := wire.Bound{Key: s.Start, Inclusive: !s.ExcludeStart}, wire.Bound{Key: s.Stop, Inclusive: s.IncludeStop}
	if s.Reverse {
		low, high = high, low
	}
	if high.Key != "" && compare(low.Key, high.Key) > 0 {
		why := "the scan's start %.100q is above its stop %.100q"
		if s.Reverse {
			why = "the scan's start %.100q is below its stop %.100q; a reverse scan starts at the higher key"
		}
		return span{}, wire.Invalid(fmt.Sprintf(why, s.Start, s.Stop))
	}
	if compare(s.Prefix, low.Key) > 0 {
		low = wire.Bound{Key: s.Prefix, Inclusive: true}
	}
	if end := wire.PrefixEnd(s.Prefix); end != "" && (high.Key == "" || compare(end, high.Key) <= 0) {
		high = wire.Bound{Key: end}
	}
	if s.Reverse {
		return span{high, low, true, compare}, nil
	}
	return span{low, high, false, compare}, nil
}

func (s *span) empty() bool {
	switch {
	case s.from.Key == "" || s.to.Key == "":
		return false
	case s.from.Key == s.to.Key:
		return !s.from.Inclusive || !s.to.Inclusive
	}
	return (s.compare(s.from.Key, s.to.Key) > 0) != s.reverse
}

// probe asks for the region in which the span begins.
func (s *span) probe() locate.Probe {
	return locate.Probe{Key: s.from.Key, Before: s.reverse && (s.from.Key == "" || !s.from.Inclusive)}
}

// within returns the part of the span that lies in the region where it begins.
func (s span) within(region *locate.Location) span {
	edge := wire.Bound{Key: region.End}
	if s.reverse {
		edge = wire.Bound{Key: region.Start, Inclusive: true}
	}
	if order := s.compare(edge.Key, s.to.Key); edge.Key != "" && (s.to.Key == "" || s.reverse && order > 0 || !s.reverse && order <= 0) {
		s.to = edge
	}
	return s
}

// pass moves the span past a region, and reports whether that was the table's last.
func (s *span) pass(region *locate.Location) (last bool) {
	if s.reverse {
		s.from = wire.Bound{Key: region.Start}
	} else {
		s.from = wire.Bound{Key: region.End, Inclusive: true}
	}
	return s.from.Key == ""
}
