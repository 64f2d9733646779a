package gateway

import (
	"slices"
	"strings"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/thriftwire"
	t1 "github.com/remora-hbase/remora/internal/thriftwire/thrift1"
)

func durabilityOf(e *t1.Edit) hbase.Durability {
	if e.Logged {
		return hbase.SyncWAL
	}
	return hbase.SkipWAL
}

// edit applies Thrift 1's lists of puts and deletes so that each row ends as if they had been
// applied one by one. The stock server sends all of one kind and then all of the other.
func (s *session) edit(table string, rows []*t1.RowEdits, at int64, attributes t1.Attributes) error {
	var (
		ms    = make([]*hbase.Mutation, 0, len(rows))
		stamp = thriftwire.Stamp(&at)
	)
	// A mutation is logged if any of its edits asks for that.
	add := func(kind hbase.Kind, key string, edits []*t1.Edit) *hbase.Mutation {
		m := &hbase.Mutation{Kind: kind, Key: key, Edits: make([]hbase.Edit, len(edits)), Timestamp: stamp, Attributes: hbase.Attributes(attributes)}
		for i, e := range edits {
			if m.Edits[i].Column, m.Durability = e.Column, max(m.Durability, durabilityOf(e)); !e.Deletes {
				m.Edits[i].Value = e.Value
			}
		}
		if len(edits) > 0 {
			ms = append(ms, m)
		}
		return m
	}
	if !slices.ContainsFunc(rows, func(r *t1.RowEdits) bool { return slices.ContainsFunc(r.Edits, (*t1.Edit).GetDeletes) }) {
		for _, r := range rows {
			add(hbase.KindPut, r.Key, r.Edits)
		}
		return s.apply(table, ms...)
	}

	var masked []masking
	for _, r := range joinRows(rows) {
		deletes, puts := outcome(r.Edits)
		remove, put := add(hbase.KindDelete, r.Key, deletes), add(hbase.KindPut, r.Key, puts)
		if m := (masking{remove, put}); stamp.Set && m.overlaps() {
			masked = append(masked, m)
		}
	}
	if len(masked) > 0 {
		extra, err := s.unmask(table, masked, at)
		if err != nil {
			return err
		}
		// A delete with no edits left would be of the whole row.
		ms = slices.DeleteFunc(append(ms, extra...), func(m *hbase.Mutation) bool { return len(m.Edits) == 0 })
	}
	return s.apply(table, ms...)
}

// joinRows gives each row one list.
func joinRows(rows []*t1.RowEdits) (joined []*t1.RowEdits) {
	byKey := make(map[string]*t1.RowEdits, len(rows))
	for _, r := range rows {
		if first := byKey[r.Key]; first != nil {
			first.Edits = append(first.Edits, r.Edits...)
		} else {
			byKey[r.Key], joined = r, append(joined, r)
		}
	}
	return joined
}

func familyOf(column string) string {
	family, _, _ := strings.Cut(column, ":")
	return family
}

// outcome returns a row's deletes, and the puts that no later delete undoes.
func outcome(edits []*t1.Edit) (deletes, puts []*t1.Edit) {
	deleted := map[string]bool{}
	for _, e := range slices.Backward(edits) {
		switch {
		case e.Deletes:
			deleted[e.Column], deletes = true, append(deletes, e)
		case !deleted[e.Column] && !deleted[familyOf(e.Column)] || !strings.Contains(e.Column, ":"): // which is refused
			puts = append(puts, e)
		}
	}
	slices.Reverse(puts)
	return deletes, puts
}

// A masking is a row's delete, and its later put with the same timestamp.
type masking struct{ remove, put *hbase.Mutation }

// written returns the put's columns and their families.
func (m masking) written() map[string]bool {
	written := map[string]bool{}
	for _, e := range m.put.Edits {
		written[e.Column], written[familyOf(e.Column)] = true, true
	}
	return written
}

func (m masking) overlaps() bool {
	written := m.written()
	return slices.ContainsFunc(m.remove.Edits, func(e hbase.Edit) bool { return written[e.Column] })
}

// unmask stops each delete just short of the timestamp where it would hide a put. In a family
// that spares other columns' versions with that very timestamp, so it finds those, and
// returns their deletes.
func (s *session) unmask(table string, masked []masking, at int64) (extra []*hbase.Mutation, _ error) {
	var (
		gets    []hbase.Get
		readFor []masking
	)
	for _, m := range masked {
		written, get := m.written(), hbase.Get{Key: m.put.Key, TimeRange: hbase.TimeRange{To: at + 1}, Attributes: m.put.Attributes}
		// One mutation has one timestamp, which is all that a Thrift 1 server behind can take.
		earlier := *m.remove
		earlier.Edits, earlier.Timestamp = nil, hbase.At(at-1)
		m.remove.Edits = slices.DeleteFunc(m.remove.Edits, func(e hbase.Edit) bool {
			if written[e.Column] && !strings.Contains(e.Column, ":") {
				get.Columns = append(get.Columns, e.Column)
			}
			if written[e.Column] && at != 0 {
				earlier.Edits = append(earlier.Edits, e)
			}
			return written[e.Column]
		})
		if extra = append(extra, &earlier); len(get.Columns) > 0 {
			gets, readFor = append(gets, get), append(readFor, m)
		}
	}
	rows, err := s.getMany(table, len(gets), func(i int) (hbase.Get, error) { return gets[i], nil })
	for i, row := range rows {
		written := readFor[i].written()
		for _, c := range row.Cells {
			if c.Timestamp == at && !written[c.Column()] {
				readFor[i].remove.Edits = append(readFor[i].remove.Edits, hbase.Edit{Column: c.Column()})
			}
		}
	}
	return extra, err
}
