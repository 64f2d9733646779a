package sample

import (
	"strings"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/jbytes"
)

func (s *Source) timeRange() (r hbase.TimeRange) {
	if s.one(4) {
		r.From = s.timestamp()
		r.To = (r.From + 1 + s.Int64N(4)) * s.Int64N(2)
	}
	return r
}

func (s *Source) scope() string {
	column := pick(s, s.column(), s.column(), s.counter())
	if s.one(3) {
		column, _, _ = strings.Cut(column, ":")
	}
	return column
}

// Get returns a read with any options.
func (s *Source) Get() hbase.Get {
	get := hbase.Get{Key: s.Key(), Versions: s.IntN(4), TimeRange: s.timeRange()}
	if !s.one(5) {
		get.Filter = s.Filter(2)
	}
	if s.one(3) {
		get.Columns, _ = filter.Check(filter.And(get.Filter, filter.KeyOnly()))
		for range 1 + s.IntN(4) {
			get.Columns = append(get.Columns, s.scope())
		}
	}
	if s.one(10) {
		get.FamilyTimeRanges = map[string]hbase.TimeRange{pick(s, Families...): s.timeRange()}
	}
	if s.one(10) {
		get.CellOffset, get.CellLimit = s.IntN(3), s.IntN(3)
	}
	return get
}

// Scan returns a scan with any options but Parallel.
func (s *Source) Scan() hbase.Scan {
	get := s.Get()
	scan := hbase.Scan{
		Columns: get.Columns, Versions: get.Versions, TimeRange: get.TimeRange, FamilyTimeRanges: get.FamilyTimeRanges,
		Filter: get.Filter, CellOffset: get.CellOffset, CellLimit: get.CellLimit,
		Reverse: s.one(3), KeysOnly: s.one(10), ExcludeStart: s.one(2), IncludeStop: s.one(2),
	}
	if s.one(3) {
		a, b := s.Key(), s.Key()
		if scan.Start, scan.Stop = min(a, b), max(a, b); scan.Reverse {
			scan.Start, scan.Stop = scan.Stop, scan.Start
		}
	}
	if s.one(5) {
		scan.Limit = 1 + s.IntN(6)
	}
	return scan
}

// Write returns a put, or a delete of any kind, whose timestamps are all given. So
// it leaves the same cells on any server.
func (s *Source) Write(key string) *hbase.Mutation {
	switch s.IntN(24) {
	case 0:
		return hbase.NewDelete(key).At(s.Int64N(MaxTimestamp / 2))
	case 1, 2:
		return hbase.NewDelete(key, s.scope(), s.scope()).At(s.timestamp())
	case 3, 4:
		return hbase.NewDeleteVersion(key, s.scope(), s.timestamp())
	case 5:
		return hbase.NewPut(key).SetAt(s.counter(), s.timestamp(), jbytes.Int64(s.Int64N(7)-3))
	}
	put := hbase.NewPut(key).At(s.timestamp()).Set(s.column(), []byte(s.value()))
	for range s.IntN(4) {
		put.SetAt(s.column(), s.timestamp(), []byte(s.value()))
	}
	return put
}

// Unstamped returns a mutation of any kind that the server stamps.
func (s *Source) Unstamped(key string) *hbase.Mutation {
	switch s.IntN(10) {
	case 0:
		return hbase.NewDelete(key, []string{s.scope(), s.scope()}[:s.IntN(3)]...)
	case 1, 2:
		return hbase.NewDeleteNewest(key, s.column())
	case 3, 4, 5:
		return hbase.NewIncrement(key).Add(pick(s, s.counter(), s.counter(), s.column()), s.Int64N(5)-2)
	case 6, 7:
		return hbase.NewAppend(key).Set(s.column(), []byte(s.value()))
	}
	return hbase.NewPut(key).Set(s.column(), []byte(s.value()))
}

// Condition returns a comparison or a filter.
func (s *Source) Condition() hbase.Condition {
	c := hbase.If(s.column(), s.op(), []byte(s.value()))
	if s.one(3) {
		c = hbase.IfMatches(s.Filter(1))
	}
	c.TimeRange = s.timeRange()
	return c
}
