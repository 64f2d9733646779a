package thrift2

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/thriftwire"
	"github.com/remora-hbase/remora/internal/wire"
	"github.com/remora-hbase/remora/jbytes"
)

// Comparisons are the operators of a condition, by number. The given value is on the left.
var Comparisons = []filter.Op{filter.Less, filter.LessOrEqual, filter.Equal, filter.NotEqual, filter.GreaterOrEqual, filter.Greater}

// The values of Delete.Scope.
const (
	columnVersion = iota
	columnVersions
	familyVersions
	familyVersion
)

// durability leaves the default unsaid, since an old server cannot read its number.
func durability(m *hbase.Mutation) *int32 { return count(int(m.Durability)) }

// A draft is a mutation that is being converted, and the first fault found in it.
type draft struct {
	*hbase.Mutation
	err error
}

func newDraft(kind hbase.Kind, key string, edits int, durability int32, attributes Attributes, visibility *Visibility) draft {
	d := draft{Mutation: &hbase.Mutation{
		Kind: kind, Key: key, Edits: make([]hbase.Edit, 0, edits), Durability: hbase.Durability(durability), Attributes: hbase.Attributes(attributes),
	}}
	if durability < 0 || durability > int32(hbase.FsyncWAL) {
		d.err = wire.Invalid(fmt.Sprintf("the durability is %d", durability))
	}
	if visibility != nil {
		d.Attributes = withVisibility(d.Attributes, visibility.Expression)
	}
	return d
}

func (d *draft) add(family, qualifier string, e hbase.Edit) {
	var err error
	e.Column, err = ColumnName(family, qualifier)
	d.Edits, d.err = append(d.Edits, e), cmp.Or(d.err, err)
}

func newCells(m *hbase.Mutation) []*Cell {
	cells, list := make([]Cell, len(m.Edits)), make([]*Cell, len(m.Edits))
	for i, e := range m.Edits {
		family, qualifier, _ := strings.Cut(e.Column, ":")
		cells[i], list[i] = Cell{Family: family, Qualifier: qualifier, Value: e.Value, Timestamp: thriftwire.Millis(m.TimestampOf(e))}, &cells[i]
	}
	return list
}

func newPut(m *hbase.Mutation) *Put {
	return &Put{Key: m.Key, Cells: newCells(m), Attributes: Attributes(thriftwire.Attributes(m)), Durability: durability(m)}
}

// Convert returns the put.
func (p *Put) Convert() (*hbase.Mutation, error) {
	d := newDraft(hbase.KindPut, p.Key, len(p.Cells), p.GetDurability(), p.Attributes, p.Visibility)
	for _, c := range p.Cells {
		d.add(c.Family, c.Qualifier, hbase.Edit{Value: c.Value, Timestamp: thriftwire.Stamp(cmp.Or(c.Timestamp, p.Timestamp))})
	}
	return d.Mutation, d.err
}

// newDeletes describes a delete, in one message for each scope that its edits have.
func newDeletes(m *hbase.Mutation, old bool) (deletes []*Delete, _ error) {
	whole := Delete{Key: m.Key, Scope: columnVersions, Attributes: Attributes(m.Attributes), Durability: durability(m)}
	if len(m.Edits) == 0 {
		whole.Timestamp = thriftwire.Millis(m.Timestamp)
		return []*Delete{&whole}, nil
	}
	for _, e := range m.Edits {
		c, scope := NewColumn(e.Column), int32(columnVersions)
		switch c.Timestamp = thriftwire.Millis(m.TimestampOf(e)); {
		case c.Qualifier == nil && e.OneVersion && old:
			return nil, NeedsRelease("deleting one version of a family")
		case c.Qualifier == nil && e.OneVersion:
			scope = familyVersion
		case c.Qualifier == nil:
			scope = familyVersions
		case e.OneVersion:
			scope = columnVersion
		}
		i := slices.IndexFunc(deletes, func(d *Delete) bool { return d.Scope == scope })
		if i < 0 {
			whole.Scope, i = scope, len(deletes)
			deletes = append(deletes, new(whole))
		}
		deletes[i].Columns = append(deletes[i].Columns, c)
	}
	return deletes, nil
}

// Convert returns the delete. Its timestamp covers the columns that have none.
func (r *Delete) Convert() (*hbase.Mutation, error) {
	d := newDraft(hbase.KindDelete, r.Key, len(r.Columns), r.GetDurability(), r.Attributes, nil)
	if d.Timestamp = thriftwire.Stamp(r.Timestamp); r.Scope < columnVersion || r.Scope > familyVersion {
		return nil, wire.Invalid(fmt.Sprintf("the delete's type is %d", r.Scope))
	}
	for i, c := range r.Columns {
		d.add(c.Family, c.GetQualifier(), hbase.Edit{Timestamp: thriftwire.Stamp(c.Timestamp), OneVersion: r.Scope == columnVersion || r.Scope == familyVersion})
		if r.Scope >= familyVersions {
			d.Edits[i].Column = c.Family
		}
	}
	return d.Mutation, d.err
}

// NewIncrement describes an increment.
func NewIncrement(m *hbase.Mutation) *Increment {
	increment := &Increment{Key: m.Key, Attributes: Attributes(thriftwire.Attributes(m)), Durability: durability(m)}
	for _, c := range newCells(m) {
		amount, _ := jbytes.ToInt64(c.Value) // checked
		increment.Amounts = append(increment.Amounts, &Amount{Family: c.Family, Qualifier: c.Qualifier, Amount: amount})
	}
	return increment
}

// Convert returns the increment.
func (i *Increment) Convert() (*hbase.Mutation, error) {
	d := newDraft(hbase.KindIncrement, i.Key, len(i.Amounts), i.GetDurability(), i.Attributes, i.Visibility)
	for _, a := range i.Amounts {
		d.add(a.Family, a.Qualifier, hbase.Edit{Value: jbytes.Int64(a.Amount)})
	}
	return d.Mutation, d.err
}

// NewAppend describes an append.
func NewAppend(m *hbase.Mutation) *Append {
	return &Append{Key: m.Key, Cells: newCells(m), Attributes: Attributes(thriftwire.Attributes(m)), Durability: durability(m)}
}

// Convert returns the append.
func (a *Append) Convert() (*hbase.Mutation, error) {
	d := newDraft(hbase.KindAppend, a.Key, len(a.Cells), a.GetDurability(), a.Attributes, a.Visibility)
	for _, c := range a.Cells {
		d.add(c.Family, c.Qualifier, hbase.Edit{Value: c.Value})
	}
	return d.Mutation, d.err
}

// NewChanges describes puts and deletes.
func NewChanges(ms []*hbase.Mutation, old bool) (changes []*Change, _ error) {
	for _, m := range ms {
		if m.Kind == hbase.KindPut {
			changes = append(changes, &Change{Put: newPut(m)})
			continue
		}
		deletes, err := newDeletes(m, old)
		if err != nil {
			return nil, err
		}
		for _, d := range deletes {
			changes = append(changes, &Change{Remove: d})
		}
	}
	return changes, nil
}

// Convert returns the put or the delete.
func (c *Change) Convert() (*hbase.Mutation, error) {
	switch {
	case (c.Put == nil) == (c.Remove == nil):
		return nil, wire.Invalid("a mutation must be either a put or a delete")
	case c.Put != nil:
		return c.Put.Convert()
	}
	return c.Remove.Convert()
}
