package wire

import (
	"fmt"
	"math"
	"strings"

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

func parseColumn(name string) (c column, err error) {
	c.family, c.qualifier, c.single = strings.Cut(name, ":")
	switch {
	case c.family == "":
		err = Invalid(fmt.Sprintf("column %q has no family", name))
	case len(c.family) > maxFamilySize:
		err = tooLarge("the family name", len(c.family), maxFamilySize)
	}
	return c, err
}

// CheckMutation refuses a mutation that cannot succeed, and otherwise returns
// the size of its cells. A maxCell below zero sets no limit.
func CheckMutation(m *hbase.Mutation, maxCell int) (size int, err error) {
	switch {
	case m == nil:
		return 0, Invalid("the mutation is nil")
	case m.Kind != hbase.KindPut && m.Kind != hbase.KindDelete:
		return 0, Invalid("the mutation has no Kind")
	case m.Kind == hbase.KindPut && len(m.Edits) == 0:
		return 0, Invalid("the put has no values")
	}
	if err := CheckKey(m.Key); err != nil {
		return 0, err
	}
	for _, e := range m.Edits {
		c, err := parseColumn(e.Column)
		cell := cellOverhead + len(m.Key) + len(c.family) + len(c.qualifier) + len(e.Value)
		switch {
		case err != nil:
			return 0, err
		case m.Kind == hbase.KindPut && !c.single:
			return 0, Invalid(fmt.Sprintf("column %q is not family:qualifier", e.Column))
		case m.Kind == hbase.KindDelete && e.Value != nil:
			return 0, Invalid(fmt.Sprintf("the delete has a value for column %q", e.Column))
		case maxCell >= 0 && cell > maxCell:
			return 0, fmt.Errorf("%w (max_cell_size)", tooLarge(fmt.Sprintf("cell %.100q", e.Column), cell, maxCell))
		}
		size += cell
	}
	if size > maxMutationSize {
		return 0, tooLarge("the mutation", size, maxMutationSize)
	}
	return size, nil
}
