package wire

import "strings"

// Servers before 1.4 ignore the flags on a scan's bounds: the start is always included and
// the stop never. These are the ways to get the right rows from any release.

// Portable returns bounds that hold all of the span on any release. Forwards they are exact.
// Backwards a key has no nearest neighbour, so the rows must be checked with Begun and Ended.
func (s *Span) Portable() (from, to Bound) {
	from, to = s.From, s.To
	if !s.Reverse && !from.Inclusive && from.Key != "" && len(from.Key) < MaxKeySize {
		from = Bound{Key: from.Key + "\x00", Inclusive: true}
	}
	switch last := len(to.Key) - 1; {
	case !to.Inclusive || to.Key == "":
	case !s.Reverse && len(to.Key) < MaxKeySize:
		to = Bound{Key: to.Key + "\x00"}
	case !s.Reverse:
		to = Bound{Key: PrefixEnd(to.Key)}
	case to.Key[last] == 0:
		to = Bound{Key: to.Key[:last]}
	default:
		const padding = 16 // so that few keys, if any, lie in between
		to = Bound{Key: to.Key[:last] + string([]byte{to.Key[last] - 1}) + strings.Repeat("\xff", min(padding, MaxKeySize-len(to.Key)))}
	}
	return from, to
}

// Begun reports whether a scan that has come to a key is past an excluded start.
func (s *Span) Begun(key []byte) bool { return s.From.Inclusive || string(key) != s.From.Key }

// Ended reports whether a key lies beyond the span's end.
func (s *Span) Ended(key []byte) bool {
	if s.To.Key == "" {
		return false
	}
	order := s.Compare(string(key), s.To.Key)
	return order == 0 && !s.To.Inclusive || order != 0 && (order < 0) == s.Reverse
}
