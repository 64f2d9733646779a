package gateway

import (
	"fmt"
	"slices"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/thriftwire"
	t2 "github.com/remora-hbase/remora/internal/thriftwire/thrift2"
	"github.com/remora-hbase/remora/internal/wire"
)

func thrift2Methods() map[string]method {
	return withIdentity(thrift2Reads(), thrift2Writes(), thrift2Tables(), thrift2Namespaces())
}

func thrift2Reads() map[string]method {
	page := func(rows []hbase.Row, sc *scanner) reply { return t2.Page(rows, len(sc.rest.Cells) > 0) }
	return map[string]method{
		"exists": on(reads, func(s *session, c *t2.GetCall) (reply, error) {
			get, err := c.Query.Convert()
			if err != nil {
				return nil, err
			}
			return flag(s.client.Transport().Exists(s.life, c.Table, get))
		}),
		"existsAll": on(reads, func(s *session, c *t2.GetsCall) (reply, error) {
			rows, err := s.getMany(c.Table, len(c.Queries), func(i int) (hbase.Get, error) {
				get, err := c.Queries[i].Convert()
				if get.Filter == nil && get.CellOffset == 0 && s.client.Config().Thrift.API != 1 {
					get.Filter = filter.And(filter.FirstKeyOnlyFilter{}, filter.KeyOnly())
				}
				return get, err
			})
			return &t2.FlagsReply{Value: each(rows, func(row hbase.Row) bool { return len(row.Cells) > 0 })}, err
		}),
		"get": on(reads, func(s *session, c *t2.GetCall) (reply, error) {
			get, err := c.Query.Convert()
			if err != nil {
				return nil, err
			}
			row, err := s.get(c.Table, get)
			return t2.OneRow(row), err
		}),
		"getMultiple": on(reads, func(s *session, c *t2.GetsCall) (reply, error) {
			rows, err := s.getMany(c.Table, len(c.Queries), func(i int) (hbase.Get, error) { return c.Queries[i].Convert() })
			return t2.Rows(rows), err
		}),
		"openScanner": on(reads, func(s *session, c *t2.ScanCall) (reply, error) {
			scan, err := c.Scan.Convert()
			return s.open(c.Table, scan, err)
		}),
		"getScannerRows": on(picky, func(s *session, c *thriftwire.ScannerCall) (reply, error) {
			return s.fetch(c, page)
		}),
		"closeScanner": on(picky, func(s *session, c *thriftwire.ScannerCall) (reply, error) {
			_ = s.scanners.close(c.ID) // in this API, an unknown id is as good as closed
			return nil, nil
		}),
		"getScannerResults": on(reads, func(s *session, c *t2.ScanCall) (reply, error) {
			scan, err := c.Scan.Convert()
			if err != nil {
				return nil, err
			}
			return s.firstPage(c.Table, scan, rowsWanted(c.Rows), page)
		}),
	}
}

// A change is a message that stands for a mutation.
type change interface {
	Convert() (*hbase.Mutation, error)
}

func mutations[C change](changes []C) (ms []*hbase.Mutation, err error) {
	ms = make([]*hbase.Mutation, len(changes))
	for i := 0; i < len(ms) && err == nil; i++ {
		ms[i], err = changes[i].Convert()
	}
	return ms, err
}

func applyAll[C change](s *session, table string, changes ...C) error {
	ms, err := mutations(changes)
	if err != nil {
		return err
	}
	return s.apply(table, ms...)
}

func thrift2Writes() map[string]method {
	equal := int32(slices.Index(t2.Comparisons, filter.Equal))
	return map[string]method{
		"put":          on(writes, func(s *session, c *t2.PutCall) (reply, error) { return nil, applyAll(s, c.Table, c.Put) }),
		"putMultiple":  on(writes, func(s *session, c *t2.PutsCall) (reply, error) { return nil, applyAll(s, c.Table, c.Puts...) }),
		"deleteSingle": on(writes, func(s *session, c *t2.DeleteCall) (reply, error) { return nil, applyAll(s, c.Table, c.Remove) }),
		"deleteMultiple": on(writes, func(s *session, c *t2.DeletesCall) (reply, error) {
			return new(t2.DeletesReply), applyAll(s, c.Table, c.Removes...)
		}),
		"increment": on(writes, func(s *session, c *t2.IncrementCall) (reply, error) {
			return s.accumulate(c.Table, c.Increment, c.Increment.Answer)
		}),
		"append": on(writes, func(s *session, c *t2.AppendCall) (reply, error) {
			return s.accumulate(c.Table, c.Append, c.Append.Answer)
		}),
		"mutateRow": on(writes, func(s *session, c *t2.ChangesCall) (reply, error) {
			_, err := s.atomically(c.Table, c.Changes.Key, nil, c.Changes.Changes)
			return nil, err
		}),
		"checkAndMutate": on(writes, (*session).checkAndMutate),
		"checkAndPut": on(writes, func(s *session, c *t2.CheckPutCall) (reply, error) {
			return s.checkAndMutate(&t2.CheckChangesCall{
				Table: c.Table, Key: c.Key, Family: c.Family, Qualifier: c.Qualifier, Comparison: equal, Value: c.Value,
				Changes: &t2.Changes{Changes: []*t2.Change{{Put: c.Put}}},
			})
		}),
		"checkAndDelete": on(writes, func(s *session, c *t2.CheckDeleteCall) (reply, error) {
			return s.checkAndMutate(&t2.CheckChangesCall{
				Table: c.Table, Key: c.Key, Family: c.Family, Qualifier: c.Qualifier, Comparison: equal, Value: c.Value,
				Changes: &t2.Changes{Changes: []*t2.Change{{Remove: c.Remove}}},
			})
		}),
	}
}

func (s *session) accumulate(table string, c change, answer *bool) (reply, error) {
	if answer != nil && !*answer {
		return t2.OneRow(hbase.Row{}), applyAll(s, table, c)
	}
	m, err := c.Convert()
	if err != nil {
		return nil, err
	}
	row, err := s.mutate(table, m)
	return t2.OneRow(row), err
}

func (s *session) checkAndMutate(c *t2.CheckChangesCall) (reply, error) {
	if c.Comparison < 0 || int(c.Comparison) >= len(t2.Comparisons) {
		return nil, wire.Invalid(fmt.Sprintf("operator %d compares nothing", c.Comparison))
	}
	column, err := t2.ColumnName(c.Family, c.Qualifier)
	if err != nil {
		return nil, err
	}
	condition := hbase.If(column, wire.Mirrored[t2.Comparisons[c.Comparison]], c.Value)
	return flag(s.atomically(c.Table, c.Key, &condition, c.Changes.Changes))
}

func (s *session) atomically(table, key string, condition *hbase.Condition, changes []*t2.Change) (applied bool, _ error) {
	ms, err := mutations(changes)
	if err != nil {
		return false, err
	}
	if len(ms) > 0 && ms[0].Key != key {
		return false, wire.Invalid(fmt.Sprintf("the call is for row %.100q, and its mutation for row %.100q", key, ms[0].Key))
	}
	_, applied, err = s.client.Transport().Atomic(s.life, table, condition, ms)
	return applied, err
}
