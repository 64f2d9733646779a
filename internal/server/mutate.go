package server

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/store"
)

func (c *call) mutate(m *pb.MutateRequest) (proto.Message, error) {
	r, err := c.served(m.GetRegion())
	if err != nil {
		return nil, err
	}
	taken, err := c.takeMutation(m.GetMutation())
	if err != nil {
		return nil, err
	}
	results, applied, err := c.apply(r, m.GetCondition(), []*mutation{taken}, m.GetNonceGroup())
	reply := &pb.MutateResponse{Result: c.result(results)}
	if m.Condition != nil || !taken.accumulates() {
		reply.Processed = &applied
	}
	return reply, err
}

// apply applies mutations all or none, if there is no condition or it holds. It
// returns the new values of increments and appends.
func (c *call) apply(r *region, condition *pb.Condition, ms []*mutation, group uint64) (results []store.Cell, applied bool, err error) {
	now := c.now()
	putAt := now
	if condition != nil {
		holds, tested, err := c.test(r, condition, ms)
		if !holds {
			return nil, false, err
		}
		putAt = max(now, tested) // or the cell that was tested would outrank the put
	}
	var (
		added, fresh []store.Cell
		key          nonce
	)
	for _, m := range ms {
		if m.accumulates() {
			key = nonce{group, m.GetNonce()}
		}
	}
	earlier, repeated := c.node.nonces.get(key)
	for _, m := range ms {
		at := now
		if m.GetMutateType() == pb.MutationProto_PUT {
			at = putAt
		} else if m.accumulates() && repeated {
			continue
		}
		cells, err := c.prepare(r, m, at)
		if err != nil {
			return nil, false, err
		}
		if added = append(added, cells...); m.accumulates() && string(m.attribute("_rr_")) != "\x00" {
			fresh = append(fresh, slices.SortedFunc(slices.Values(cells), store.Compare)...)
		}
	}
	r.table.cells.Add(added, now)
	r.writes++
	if repeated {
		return earlier, true, nil
	}
	c.node.nonces.put(key, fresh)
	return fresh, true, nil
}

// test reports whether a condition holds, and the timestamp of the cell it saw.
func (c *call) test(r *region, m *pb.Condition, ms []*mutation) (holds bool, timestamp int64, err error) {
	if slices.ContainsFunc(ms, func(other *mutation) bool { return other.row != m.GetRow() }) {
		return false, 0, refuse("Action's row must match the condition's")
	}
	get := &pb.Get{Row: []byte(m.GetRow()), Filter: m.GetFilter(), TimeRange: m.GetTimeRange(), QueryMetricsEnabled: m.QueryMetricsEnabled}
	if m.Filter == nil {
		get.Column = []*pb.Column{{Family: []byte(m.GetFamily()), Qualifier: [][]byte{[]byte(m.GetQualifier())}}}
	}
	var comparator pb.BitComparator
	cells, err := c.read(r, get)
	if err == nil {
		err = proto.Unmarshal(m.GetComparator().GetSerializedComparator(), &comparator)
	}
	stored := append(cells, store.Cell{})[0]
	switch given := comparator.GetComparable().GetValue(); {
	case err != nil:
	case m.Filter != nil:
		holds = len(cells) > 0
	case given == "":
		holds = (stored.Value == "") != (m.GetCompareType() == pb.CompareType_NOT_EQUAL)
	default:
		holds = len(cells) > 0 && store.Holds(m.GetCompareType(), strings.Compare(given, stored.Value))
	}
	return holds, stored.Timestamp, err
}
