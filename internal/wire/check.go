package wire

import (
	"fmt"
	"math"
	"time"

	"github.com/remora-hbase/remora/hbase"
)

// HBase's own limits. Servers answer a breach with an error that looks
// temporary, fail the rest of the request with it, or close the socket, so they
// are checked here.
const (
	MaxKeySize    = math.MaxInt16
	maxFamilySize = math.MaxInt8
	// maxMutationSize leaves room for headers in the default
	// hbase.ipc.max.request.size.
	maxMutationSize = 255 << 20
)

var errEmptyKey = Invalid("the row key is empty")

func tooLarge(what string, size, limit int) error {
	return fmt.Errorf("%w: %s is %d bytes, and the limit is %d", hbase.ErrTooLarge, what, size, limit)
}

// CheckKey refuses a row key that HBase cannot store.
func CheckKey(key string) error {
	switch {
	case key == "":
		return errEmptyKey
	case len(key) > MaxKeySize:
		return tooLarge("the row key", len(key), MaxKeySize)
	}
	return nil
}

// A column is a parsed "family" or "family:qualifier".
type column struct {
	family, qualifier string
	// single is false for a whole family.
	single bool
}

// cutColumn is strings.Cut at a colon, which a loop finds sooner after a short family.
func cutColumn(name string) column {
	for i := range len(name) {
		if name[i] == ':' {
			return column{name[:i], name[i+1:], true}
		}
	}
	return column{family: name}
}

func parseColumn(name string) (column, error) {
	switch c := cutColumn(name); {
	case c.family == "":
		return c, Invalid(fmt.Sprintf("column %q has no family", name))
	case len(c.family) > maxFamilySize:
		return c, tooLarge("the family name", len(c.family), maxFamilySize)
	default:
		return c, nil
	}
}

// CheckMutation refuses a mutation that cannot succeed, and otherwise returns
// the size of its cells. A maxCell below zero sets no limit.
func CheckMutation(m *hbase.Mutation, maxCell int) (size int, err error) {
	if err := checkOptions(m); err != nil {
		return 0, err
	}
	if err := CheckKey(m.Key); err != nil {
		return 0, err
	}
	for i := range m.Edits {
		e := &m.Edits[i]
		c, err := parseColumn(e.Column)
		if err == nil {
			err = checkEdit(m, e, c)
		}
		cell := cellOverhead + len(m.Key) + len(c.family) + len(c.qualifier) + len(e.Value)
		switch {
		case err != nil:
			return 0, err
		case maxCell >= 0 && cell > maxCell:
			return 0, fmt.Errorf("%w (max_cell_size)", tooLarge(fmt.Sprintf("cell %.100q", e.Column), cell, maxCell))
		}
		size += cell
	}
	if size > maxMutationSize {
		return 0, tooLarge("the mutation", size, maxMutationSize)
	}
	return size, checkDistinct(m)
}

func checkOptions(m *hbase.Mutation) error {
	switch {
	case m == nil:
		return Invalid("the mutation is nil")
	case m.Kind < hbase.KindPut || m.Kind > hbase.KindAppend:
		return Invalid("the mutation has no Kind")
	case m.Kind != hbase.KindDelete && len(m.Edits) == 0:
		return Invalid(fmt.Sprintf("the %v has no values", m.Kind))
	case m.Durability > hbase.FsyncWAL:
		return Invalid(fmt.Sprintf("Durability is %d", m.Durability))
	case m.Priority < 0:
		return Invalid(fmt.Sprintf("Priority is %d", m.Priority))
	case m.TTL != 0 && m.Kind == hbase.KindDelete:
		return Invalid("a delete takes no TTL")
	case m.TTL != 0 && m.TTL < time.Millisecond:
		return Invalid(fmt.Sprintf("the TTL is %v, and the least is 1ms", m.TTL))
	case m.TimeRange != hbase.TimeRange{} && !m.Kind.Accumulates():
		return Invalid(fmt.Sprintf("a %v takes no TimeRange", m.Kind))
	}
	return checkTimestamp(m, m.Timestamp)
}

func checkTimestamp(m *hbase.Mutation, t hbase.Timestamp) error {
	switch {
	case t == hbase.Timestamp{}:
		return nil
	case !t.Set:
		return Invalid("a Timestamp has Millis but is not Set; make it with hbase.At")
	case t.Millis < 0 || t.Millis == ServerTime:
		return Invalid(fmt.Sprintf("timestamp %d is not between 0 and %d", t.Millis, int64(ServerTime-1)))
	case m.Kind.Accumulates():
		return Invalid(fmt.Sprintf("an %v takes no timestamp: the server sets it", m.Kind))
	}
	return nil
}

func checkEdit(m *hbase.Mutation, e *hbase.Edit, c column) error {
	var fault string
	switch deletes := m.Kind == hbase.KindDelete; {
	case !deletes && !c.single:
		fault = "is not family:qualifier"
	case deletes && e.Value != nil:
		fault = "has a value in a delete"
	case e.OneVersion && !deletes:
		fault = "has OneVersion outside a delete"
	case e.OneVersion && !c.single && !m.TimestampOf(*e).Set:
		fault = "is a family, so deleting one version needs a timestamp"
	case m.Kind == hbase.KindIncrement && len(e.Value) != 8:
		fault = "has an amount that is not 8 bytes; give it with Add"
	default:
		return checkTimestamp(m, e.Timestamp)
	}
	return Invalid(fmt.Sprintf("column %.100q %s", e.Column, fault))
}

// checkDistinct refuses a column that is named twice where the server would apply
// only one of the two.
func checkDistinct(m *hbase.Mutation) error {
	if !m.Kind.Accumulates() || len(m.Edits) == 1 {
		return nil
	}
	seen := make(map[string]bool, len(m.Edits))
	for _, e := range m.Edits {
		if seen[e.Column] {
			return Invalid(fmt.Sprintf("the %v has column %.100q twice", m.Kind, e.Column))
		}
		seen[e.Column] = true
	}
	return nil
}

// OpOf names a mutation in an error, whether or not it is valid.
func OpOf(m *hbase.Mutation) string {
	if m == nil || m.Kind == 0 {
		return "write"
	}
	return m.Kind.String()
}

// AtomicOp names an atomic change in an error.
func AtomicOp(c *hbase.Condition) string {
	if c == nil {
		return "atomic change"
	}
	return "check and mutate"
}
