package wire

import (
	"fmt"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
)

// Atomic encodes mutations of one row that are applied all or none, and only if
// the condition, unless it is nil, holds.
func (a *Action) Atomic(c *hbase.Condition, ms []*hbase.Mutation, maxCell int, nonce Nonce) (err error) {
	if err := checkAtomic(ms, maxCell); err != nil {
		return err
	}
	if len(ms) == 1 {
		err = a.Mutation(ms[0], maxCell, nonce)
	} else {
		err = a.group(ms, maxCell, nonce)
	}
	if err != nil || c == nil {
		return err
	}
	if a.condition, err = condition(ms[0].Key, c); err != nil {
		return err
	}
	// A repeated test can fail because the first attempt passed it.
	a.Class = Once
	if a.Shape == Plain {
		a.Shape = conditionalMutate
		return nil
	}
	// Old servers ignore a region's own condition, and new ones drop results
	// under the request's. The first is therefore kept for when there are any.
	if a.Shape = conditionalMulti; a.NonceGroup != 0 {
		a.Message, a.condition = appendBytes(a.Message, 4, a.condition), nil
	}
	return nil
}

func (a *Action) group(ms []*hbase.Mutation, maxCell int, nonce Nonce) error {
	*a = Action{Class: Write, Shape: atomicMulti, Message: appendBool(a.Message[:0], 2, true), Cells: a.Cells[:0]}
	var part Action
	for i, m := range ms {
		if err := part.Mutation(m, maxCell, nonce); err != nil {
			return err
		}
		a.Message = appendAction(a.Message, i, &part)
		a.Cells = append(a.Cells, part.Cells...)
		a.Class, a.Priority, a.NonceGroup = max(a.Class, part.Class), max(a.Priority, part.Priority), max(a.NonceGroup, part.NonceGroup)
	}
	// A server that knows the nonce skips the increments and repeats the rest.
	// That would not be all or none.
	if a.Class == Nonced {
		a.Class = Once
	}
	return nil
}

func (r *Request) atomic(region []byte, a *Action) {
	b := appendLength(r.Param[:0], 1, sizeField(len(region))+len(a.Message))
	b = append(appendBytes(b, 1, region), a.Message...)
	if a.NonceGroup != 0 {
		b = appendVarint(b, 2, a.NonceGroup)
	}
	if a.condition != nil {
		b = appendBytes(b, 3, a.condition)
	}
	r.Method, r.Param = "Multi", b
}

// Comparison returns a condition's operator and value as a server must be given them.
func Comparison(c *hbase.Condition) (filter.Op, []byte) {
	// With an empty value, servers ignore most operators, and old ones all.
	if len(c.Value) == 0 && !c.Op.Holds(0) {
		return Mirrored[filter.GreaterOrEqual], []byte{0}
	}
	return Mirrored[c.Op], c.Value
}

// Mirrored swaps the sides of a comparison, since the server puts the given value
// on the left.
var Mirrored = map[filter.Op]filter.Op{
	filter.Less: filter.Greater, filter.LessOrEqual: filter.GreaterOrEqual, filter.Equal: filter.Equal,
	filter.NotEqual: filter.NotEqual, filter.GreaterOrEqual: filter.LessOrEqual, filter.Greater: filter.Less,
}

func condition(key string, c *hbase.Condition) (_ []byte, err error) {
	m := &pb.Condition{Row: &key}
	column, columnErr := parseColumn(c.Column)
	op, value := c.Op, c.Value
	switch {
	case c.Filter != nil && (c.Column != "" || c.Op != "" || c.Value != nil):
		return nil, Invalid("a condition has a Filter or a comparison, not both")
	case c.Filter != nil:
		if m.Filter, err = checkedFilter(c.Filter, nil, false); err != nil {
			return nil, err
		}
	case columnErr != nil || !column.single:
		return nil, Invalid(fmt.Sprintf("the condition's column %.100q is not family:qualifier", c.Column))
	case !op.Valid():
		return nil, Invalid(fmt.Sprintf("the condition's operator %.10q is not one of < <= = != >= >", op))
	case len(value) == 0 && (op == filter.Less || op == filter.GreaterOrEqual):
		return nil, Invalid(fmt.Sprintf("the condition %s an empty value does not depend on the row", op))
	default:
		op, value = Comparison(c)
		m.Family, m.Qualifier = &column.family, &column.qualifier
		m.CompareType, m.Comparator = compareTypes[op].Enum(), comparator(filter.Binary(value))
	}
	return appendTimeRange(Marshal(m), 6, c.TimeRange)
}

var errNoVerdict = Malformed("the reply does not say whether the condition held")

// decodeAtomic decodes the reply to a Multi of one atomic region action.
func decodeAtomic(r *Reply, server string, conditional bool) (o Outcome, err error) {
	var reply pb.MultiResponse
	if err := Unmarshal(r.Body, &reply); err != nil {
		return o, err
	}
	if len(reply.GetRegionActionResult()) != 1 {
		return o, errRegionCount
	}
	region, cells := reply.GetRegionActionResult()[0], r.Cells
	failure := region.GetException()
	for _, entry := range region.GetResultOrException() {
		var part Outcome
		if cells, err = part.decodeResult(Marshal(entry.GetResult()), cells); err != nil {
			return o, err
		}
		if o.Row.Key == "" {
			o.Row = part.Row
		}
		if failure == nil {
			failure = entry.GetException()
		}
	}
	switch {
	case failure != nil:
		return Outcome{Err: Exception(failure.GetName(), string(failure.GetValue()), server)}, nil
	case region.Processed != nil:
		o.Skipped = !region.GetProcessed()
	case reply.Processed != nil:
		o.Skipped = !reply.GetProcessed()
	case conditional:
		return Outcome{}, errNoVerdict
	}
	return o, nil
}
