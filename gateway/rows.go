package gateway

import (
	"cmp"
	"fmt"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/thriftwire"
	"github.com/remora-hbase/remora/internal/wire"
)

// replyCopies is how many times a row is in memory: as itself, and encoded.
const replyCopies = 2

// get returns a row, which has no cells if it was not found.
func (s *session) get(table string, get hbase.Get) (hbase.Row, error) {
	row, err := s.client.Transport().Get(s.life, table, get)
	if err == nil {
		err = s.charge(replyCopies * thriftwire.Size(row))
	}
	return row, err
}

// getMany reads rows in steps, each sized by the rows before it, so that a reply which is
// too large is refused before it has all been read.
func (s *session) getMany(table string, n int, get func(i int) (hbase.Get, error)) (rows []hbase.Row, err error) {
	const firstStep, largestStep, stepBytes = 128, 16_384, 8 << 20
	t, ctx := s.client.Transport(), s.life
	if n > firstStep {
		var cancel func()
		ctx, cancel = t.WithDeadline(ctx)
		defer cancel()
	}
	for step := firstStep; len(rows) < n; {
		gets := make([]hbase.Get, min(step, n-len(rows)))
		for i := range gets {
			if gets[i], err = get(len(rows) + i); err != nil {
				return nil, err
			}
		}
		found, errs := t.GetMany(ctx, table, gets)
		size := 1
		for _, row := range found {
			size += thriftwire.Size(row)
		}
		if err := cmp.Or(cmp.Or(errs...), s.charge(replyCopies*size)); err != nil {
			return nil, err
		}
		rows, step = append(rows, found...), max(min(len(gets)*stepBytes/size, 8*step, largestStep), 1)
	}
	return rows, nil
}

// apply applies mutations, each row's in order. If any is invalid, none is sent.
func (s *session) apply(table string, ms ...*hbase.Mutation) error {
	if len(ms) == 1 {
		return s.client.Table(table).Apply(s.life, ms[0])
	}
	maxCell := s.client.Config().MaxCellSize
	for _, m := range ms {
		if _, err := wire.CheckMutation(m, maxCell); err != nil {
			return fmt.Errorf("row %.100q of table %.100q: %w; nothing was written", m.Key, table, err)
		}
	}
	_, err := s.client.Table(table).Batch(s.life, ms...)
	return err
}

// mutate applies an increment or an append, and returns its new values.
func (s *session) mutate(table string, m *hbase.Mutation) (hbase.Row, error) {
	row, err := s.client.Table(table).Mutate(s.life, m)
	if err == nil {
		_ = s.charge(replyCopies * thriftwire.Size(row)) // the write is done, and must be answered
	}
	return row, err
}
