package native

import (
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/wire"
)

// A span is the keys that a scan has yet to read, as regions divide them.
type span struct{ wire.Span }

func newSpan(table string, s *hbase.Scan) (span, error) {
	keys, err := wire.NewSpan(s, locate.KeyOrder(table))
	return span{keys}, err
}

// probe asks for the region in which the span begins.
func (s *span) probe() locate.Probe {
	return locate.Probe{Key: s.From.Key, Before: s.Reverse && (s.From.Key == "" || !s.From.Inclusive)}
}

// within returns the part of the span that lies in the region where it begins.
func (s span) within(region *locate.Location) span {
	edge := wire.Bound{Key: region.End}
	if s.Reverse {
		edge = wire.Bound{Key: region.Start, Inclusive: true}
	}
	if order := s.Compare(edge.Key, s.To.Key); edge.Key != "" && (s.To.Key == "" || s.Reverse && order > 0 || !s.Reverse && order <= 0) {
		s.To = edge
	}
	return s
}

// pass moves the span past a region, and reports whether that was the table's last.
func (s *span) pass(region *locate.Location) (last bool) {
	if s.Reverse {
		s.From = wire.Bound{Key: region.Start}
	} else {
		s.From = wire.Bound{Key: region.End, Inclusive: true}
	}
	return s.From.Key == ""
}
