package wire

import (
	"fmt"
	"strings"
	"time"

	"github.com/remora-hbase/remora/hbase"
)

// checkAtomic refuses a group that HBase would not apply as it is written. The
// server gives all its parts one timestamp and works out every increment from
// the row as it was, so their order counts for nothing.
func checkAtomic(ms []*hbase.Mutation, maxCell int) error {
	if len(ms) == 0 {
		return Invalid("there is no mutation")
	}
	total := 0
	for i, m := range ms {
		size, err := CheckMutation(m, maxCell)
		switch total += size; {
		case err != nil && len(ms) > 1:
			return fmt.Errorf("mutation %d: %w", i, err)
		case err != nil:
			return err
		case m.Key != ms[0].Key:
			return Invalid(fmt.Sprintf("an atomic change is to one row, not to %.100q and %.100q", ms[0].Key, m.Key))
		case total > maxMutationSize:
			return tooLarge("the atomic change", total, maxMutationSize)
		}
	}
	if len(ms) == 1 {
		return nil
	}
	return checkOverlap(ms)
}

// A tombstone is a delete's edit. Its scope is a column, a family or, if empty,
// the row.
type tombstone struct {
	stamp      hbase.Timestamp
	oneVersion bool
}

func (t tombstone) hides(put hbase.Timestamp) bool {
	now := time.Now().UnixMilli()
	switch {
	case !t.stamp.Set:
		return !put.Set || put.Millis <= now
	case !put.Set:
		return t.stamp.Millis >= now
	}
	return put.Millis == t.stamp.Millis || !t.oneVersion && put.Millis < t.stamp.Millis
}

func checkOverlap(ms []*hbase.Mutation) error {
	tombstones, touched := map[string][]tombstone{}, map[string]int{}
	scopes := func(column string) []string {
		family, _, _ := strings.Cut(column, ":")
		return []string{column, family, ""}
	}
	for _, m := range ms {
		if len(m.Edits) == 0 {
			touched[""]++
			tombstones[""] = append(tombstones[""], tombstone{stamp: m.Timestamp})
		}
		for _, e := range m.Edits {
			if touched[e.Column]++; m.Kind == hbase.KindDelete {
				tombstones[e.Column] = append(tombstones[e.Column], tombstone{m.TimestampOf(e), e.OneVersion})
				continue
			}
			for _, scope := range scopes(e.Column) {
				for _, t := range tombstones[scope] {
					if t.hides(m.TimestampOf(e)) {
						return Invalid(fmt.Sprintf("a delete would hide the later write of %.100q in the same atomic change; "+
							"delete only the other columns, or use two calls", e.Column))
					}
				}
			}
		}
	}
	for _, m := range ms {
		for i := 0; i < len(m.Edits) && m.Kind.Accumulates(); i++ {
			if s := scopes(m.Edits[i].Column); touched[s[0]]+touched[s[1]]+touched[s[2]] > 1 {
				return Invalid(fmt.Sprintf("an atomic change cannot %s %.100q and change it in another way too", m.Kind, s[0]))
			}
		}
	}
	return nil
}
