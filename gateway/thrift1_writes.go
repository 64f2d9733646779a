package gateway

import (
	"errors"
	"fmt"
	"strings"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/thriftwire"
	t1 "github.com/remora-hbase/remora/internal/thriftwire/thrift1"
	"github.com/remora-hbase/remora/internal/wire"
	"github.com/remora-hbase/remora/jbytes"
)

func thrift1Writes() map[string]method {
	return map[string]method{
		"mutateRow": on(writes|picky, func(s *session, c *t1.EditCall) (reply, error) {
			return nil, s.edit(c.Table, []*t1.RowEdits{{Key: c.Key, Edits: c.Edits}}, latest, c.Attributes)
		}),
		"mutateRowTs": on(writes|picky, func(s *session, c *t1.EditAtCall) (reply, error) {
			return nil, s.edit(c.Table, []*t1.RowEdits{{Key: c.Key, Edits: c.Edits}}, c.At, c.Attributes)
		}),
		"mutateRows": on(writes|picky, func(s *session, c *t1.BatchCall) (reply, error) {
			return nil, s.edit(c.Table, c.Rows, latest, c.Attributes)
		}),
		"mutateRowsTs": on(writes|picky, func(s *session, c *t1.BatchAtCall) (reply, error) {
			return nil, s.edit(c.Table, c.Rows, c.At, c.Attributes)
		}),

		"deleteAll": on(writes, func(s *session, c *t1.ColumnCall) (reply, error) {
			return s.remove(c.Table, hbase.NewDelete(c.Key, c.Column), latest, c.Attributes)
		}),
		"deleteAllTs": on(writes, func(s *session, c *t1.ColumnAtCall) (reply, error) {
			return s.remove(c.Table, hbase.NewDelete(c.Key, c.Column), c.At, c.Attributes)
		}),
		"deleteAllRow": on(writes, func(s *session, c *t1.RowCall) (reply, error) {
			return s.remove(c.Table, hbase.NewDelete(c.Key), latest, c.Attributes)
		}),
		"deleteAllRowTs": on(writes, func(s *session, c *t1.RowAtCall) (reply, error) {
			return s.remove(c.Table, hbase.NewDelete(c.Key), c.At, c.Attributes)
		}),

		"atomicIncrement": on(picky, (*session).count),
		"increment":       on(writes, func(s *session, c *t1.IncrementCall) (reply, error) { return nil, s.increment(c.Increment) }),
		"incrementRows":   on(writes, func(s *session, c *t1.IncrementsCall) (reply, error) { return nil, s.increment(c.Increments...) }),
		"append": on(writes, func(s *session, c *t1.AppendCall) (reply, error) {
			a, m := c.Append, hbase.NewAppend(c.Append.Key)
			if len(a.Columns) != len(a.Values) {
				return nil, wire.Invalid(fmt.Sprintf("the append has %d columns and %d values", len(a.Columns), len(a.Values)))
			}
			for i, column := range a.Columns {
				m.Set(column, a.Values[i])
			}
			row, err := s.mutate(a.Table, m)
			return t1.Cells(row), err
		}),
		"checkAndPut": on(writes|picky, func(s *session, c *t1.CheckCall) (reply, error) {
			if c.Put.Deletes {
				return nil, wire.Invalid("checkAndPut cannot delete")
			}
			put := hbase.NewPut(c.Key).Set(c.Put.Column, c.Put.Value)
			put.Durability, put.Attributes = durabilityOf(c.Put), hbase.Attributes(c.Attributes)
			return flag(s.client.Table(c.Table).CheckAndMutate(s.life, hbase.IfEqual(c.Column, c.Value), put))
		}),
	}
}

func (s *session) remove(table string, m *hbase.Mutation, at int64, attributes t1.Attributes) (reply, error) {
	m.Timestamp, m.Attributes = thriftwire.Stamp(&at), hbase.Attributes(attributes)
	return nil, s.apply(table, m)
}

// count adds to a counter. happybase reads one by adding zero, so a read-only gateway
// answers that with a get.
func (s *session) count(c *t1.Increment) (_ reply, err error) {
	if !strings.Contains(c.Column, ":") {
		c.Column += ":"
	}
	var total thriftwire.LongReply
	switch {
	case !s.cfg.ReadOnly:
		total.Value, err = s.client.Table(c.Table).Increment(s.life, c.Key, c.Column, c.Amount)
	case c.Amount != 0:
		err = errReadOnly
	default:
		var row hbase.Row
		if row, err = s.get(c.Table, hbase.Get{Key: c.Key, Columns: []string{c.Column}}); len(row.Cells) > 0 {
			total.Value, err = jbytes.ToInt64(row.Cells[0].Value)
		}
	}
	return &total, err
}

// increment applies each run of increments of one table as a batch.
func (s *session) increment(increments ...*t1.Increment) error {
	var ms []*hbase.Mutation
	for i, c := range increments {
		if ms = append(ms, hbase.NewIncrement(c.Key).Add(c.Column, c.Amount)); i+1 < len(increments) && increments[i+1].Table == c.Table {
			continue
		}
		if err := s.apply(c.Table, ms...); err != nil {
			if len(increments) > 1 && !errors.Is(err, hbase.ErrOutcomeUnknown) {
				err = fmt.Errorf("%w; for the other increments, %w", err, hbase.ErrOutcomeUnknown)
			}
			return err
		}
		ms = nil
	}
	return nil
}
