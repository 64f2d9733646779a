package store

import (
	"slices"

	"github.com/remora-hbase/remora/internal/pb"
)

// compound builds the filters that hold others.
func (b *builder) compound(f *Filter, class string, data []byte) bool {
	switch class {
	case "FilterList":
		m := decode(b, data, new(pb.FilterList))
		l := list{reverse: b.reverse}
		for _, inner := range m.GetFilters() {
			l.filters = append(l.filters, b.filter(inner))
		}
		if len(l.filters) > 0 && m.GetOperator() == pb.FilterList_MUST_PASS_ONE {
			l.anyOf(f)
		} else if len(l.filters) > 0 {
			l.allOf(f)
		}
	case "SkipFilter", "WhileMatchFilter":
		inner, failed := b.filter(decode(b, data, new(pb.SkipFilter)).GetFilter()), false
		note := func(bad bool) bool {
			failed = failed || bad
			return bad
		}
		f.judgesRows, f.transform, f.needs = true, inner.transform, inner.needs
		f.cell = func(c *Cell) verdict {
			v := inner.cell(c)
			note(v != include)
			return v
		}
		if class == "SkipFilter" {
			f.dropsRow = func() bool { return failed }
			f.reset = func() { inner.reset(); failed = false }
			break
		}
		f.reset = inner.reset
		f.done = func() bool { return failed || inner.done() }
		f.skipsKey = func(row string) bool { return f.done() || note(inner.skipsKey(row)) }
		f.dropsRow = func() bool { return note(inner.dropsRow()) }
	default:
		return false
	}
	return true
}

type list struct {
	filters []*Filter
	reverse bool
}

func (l list) some(test func(*Filter) bool) bool { return slices.ContainsFunc(l.filters, test) }

// before reports whether the scan reaches a before b.
func (l list) before(a, b *Cell) bool {
	order := Compare(*a, *b)
	return order != 0 && (order < 0) != l.reverse
}

// share sets what is the same in both kinds of list.
func (l list) share(f *Filter) {
	f.judgesRows = l.some(func(g *Filter) bool { return g.judgesRows })
	f.needs = func(family string) bool { return l.some(func(g *Filter) bool { return g.needs(family) }) }
	f.trim = func(cells []Cell) []Cell {
		for _, g := range l.filters {
			cells = g.trim(cells)
		}
		return cells
	}
	f.reset = func() {
		for _, g := range l.filters {
			g.reset()
		}
	}
}

func (l list) allOf(f *Filter) {
	l.share(f)
	var seeking []*Filter
	f.done = func() bool { return l.some(func(g *Filter) bool { return g.done() }) }
	f.dropsRow = func() bool { return l.some(func(g *Filter) bool { return g.dropsRow() }) }
	f.skipsKey = func(row string) bool {
		var skipped, mayHint bool
		for _, g := range l.filters {
			if g.done() {
				return true
			}
			skips := g.skipsKey(row)
			skipped, mayHint = skipped || skips, mayHint || !skips && g.seeks
		}
		return skipped && !mayHint
	}
	f.cell = func(c *Cell) verdict {
		all := include
		seeking = seeking[:0]
		for _, g := range l.filters {
			if all.keep && g.done() {
				all = verdict{step: nextRow}
			} else if all.keep || g.seeks {
				v := g.cell(c)
				if v.step == toHint {
					seeking = append(seeking, g)
				}
				if all.keep || v.step == toHint {
					all = verdict{v.keep, max(all.step, v.step)}
				}
			}
		}
		return all
	}
	f.hint = func(c *Cell) (farthest *Cell) {
		for _, g := range seeking {
			if g.done() {
				continue
			}
			if hint := g.hint(c); farthest == nil || hint != nil && l.before(farthest, hint) {
				farthest = hint
			}
		}
		return farthest
	}
	f.transform = func(c *Cell) {
		for _, g := range l.filters {
			g.transform(c)
		}
	}
}

// A branch is a member of an OR. The scan cannot skip for one member alone, so
// the list remembers what each asked to skip.
type branch struct {
	cell    Cell
	verdict verdict
}

func (l list) anyOf(f *Filter) {
	l.share(f)
	branches, resetAll := make([]branch, len(l.filters)), f.reset
	f.reset = func() { resetAll(); clear(branches) }
	f.done = func() bool { return !l.some(func(g *Filter) bool { return !g.done() }) }
	f.dropsRow = func() bool { return !l.some(func(g *Filter) bool { return !g.dropsRow() }) }
	f.skipsKey = func(row string) bool {
		skipped := true
		for _, g := range l.filters {
			skipped = (g.done() || g.skipsKey(row)) && skipped
		}
		return skipped
	}
	f.cell = func(c *Cell) (either verdict) {
		asked := false
		for i, g := range l.filters {
			if branches[i].verdict.keep = false; g.done() {
				continue
			}
			v := l.ask(g, branches[i], c)
			switch branches[i] = (branch{*c, v}); {
			case !asked:
				either, asked = v, true
			case (either.step == toHint) != (v.step == toHint):
				either = verdict{keep: either.keep || v.keep}
			default:
				either = verdict{either.keep || v.keep, min(either.step, v.step)}
			}
		}
		return either
	}
	f.hint = func(c *Cell) (nearest *Cell) {
		for _, g := range l.filters {
			if g.done() {
				continue
			}
			if hint := g.hint(c); hint == nil {
				return nil
			} else if nearest == nil || l.before(hint, nearest) {
				nearest = hint
			}
		}
		return nearest
	}
	f.transform = func(c *Cell) {
		for i, g := range l.filters {
			if branches[i].verdict.keep {
				g.transform(c)
			}
		}
	}
}

func (l list) ask(g *Filter, last branch, c *Cell) verdict {
	var skipping bool
	switch sameFamily := last.cell.Family == c.Family; last.verdict.step {
	case nextCell:
	case nextColumn:
		skipping = sameFamily && last.cell.Qualifier == c.Qualifier
	case nextRow:
		skipping = sameFamily
	case toHint:
		hint := g.hint(&last.cell)
		skipping = hint != nil && l.before(c, hint)
	}
	if skipping {
		return verdict{step: last.verdict.step}
	}
	return g.cell(c)
}
