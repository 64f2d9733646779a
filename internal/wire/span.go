package wire

import (
	"fmt"
	"strings"

	"github.com/remora-hbase/remora/hbase"
)

// A Bound is one end of a range of keys. An empty Key is unbounded.
type Bound struct {
	Key       string
	Inclusive bool
}

// A Span is the keys of a scan, in the order that it reads them.
type Span struct {
	From, To Bound
	Reverse  bool
	Compare  func(a, b string) int
}

// NewSpan checks a scan's bounds and its prefix, and returns the keys within both.
func NewSpan(s *hbase.Scan, compare func(a, b string) int) (Span, error) {
	for _, key := range []string{s.Start, s.Stop, s.Prefix} {
		if key != "" {
			if err := CheckKey(key); err != nil {
				return Span{}, err
			}
		}
	}
	if s.Limit < 0 || s.Parallel < 0 || s.Parallel > hbase.MaxParallel {
		return Span{}, Invalid(fmt.Sprintf("Limit is %d and Parallel is %d: neither can be negative, nor Parallel above %d", s.Limit, s.Parallel, hbase.MaxParallel))
	}
	low, high := Bound{Key: s.Start, Inclusive: !s.ExcludeStart}, Bound{Key: s.Stop, Inclusive: s.IncludeStop}
	if s.Reverse {
		low, high = high, low
	}
	if high.Key != "" && compare(low.Key, high.Key) > 0 {
		why := "the scan's start %.100q is above its stop %.100q"
		if s.Reverse {
			why = "the scan's start %.100q is below its stop %.100q; a reverse scan starts at the higher key"
		}
		return Span{}, Invalid(fmt.Sprintf(why, s.Start, s.Stop))
	}
	if compare(s.Prefix, low.Key) > 0 {
		low = Bound{Key: s.Prefix, Inclusive: true}
	}
	if end := PrefixEnd(s.Prefix); end != "" && (high.Key == "" || compare(end, high.Key) <= 0) {
		high = Bound{Key: end}
	}
	if s.Reverse {
		return Span{high, low, true, compare}, nil
	}
	return Span{low, high, false, compare}, nil
}

// Empty reports whether the span holds no key.
func (s *Span) Empty() bool {
	switch {
	case s.From.Key == "" || s.To.Key == "":
		return false
	case s.From.Key == s.To.Key:
		return !s.From.Inclusive || !s.To.Inclusive
	}
	return (s.Compare(s.From.Key, s.To.Key) > 0) != s.Reverse
}

// PrefixEnd returns the first key after all that have the prefix, or "" if there
// is none.
func PrefixEnd(prefix string) string {
	for strings.HasSuffix(prefix, "\xff") {
		prefix = prefix[:len(prefix)-1]
	}
	if prefix == "" {
		return ""
	}
	end := []byte(prefix)
	end[len(end)-1]++
	return string(end)
}
