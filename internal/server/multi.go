package server

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/store"
)

func (c *call) multi(m *pb.MultiRequest) (proto.Message, error) {
	// mutations[i][j] is nil where the action is a get.
	mutations := make([][]*mutation, len(m.GetRegionAction()))
	for i, actions := range m.GetRegionAction() {
		mutations[i] = make([]*mutation, len(actions.GetAction()))
		for j, action := range actions.GetAction() {
			var err error
			if action.Get != nil {
				continue
			} else if mutations[i][j], err = c.takeMutation(action.GetMutation()); err != nil {
				return nil, err
			}
		}
	}
	var reply pb.MultiResponse
	for i, actions := range m.GetRegionAction() {
		result := &pb.RegionActionResult{}
		r, err := c.served(actions.GetRegion())
		switch condition := cmp.Or(m.GetCondition(), actions.GetCondition()); {
		case err != nil:
		case actions.GetAtomic() || condition != nil:
			err = c.together(r, condition, mutations[i], m.GetNonceGroup(), result)
			reply.Processed = result.Processed
		default:
			result.ResultOrException = c.apart(r, actions.GetAction(), mutations[i], m.GetNonceGroup())
		}
		result.Exception = failureOf(err)
		reply.RegionActionResult = append(reply.RegionActionResult, result)
	}
	return &reply, nil
}

// together applies an atomic region action. Its results all go in the first entry.
func (c *call) together(r *region, condition *pb.Condition, ms []*mutation, group uint64, result *pb.RegionActionResult) error {
	if slices.Contains(ms, nil) {
		return refuse("Atomic put and/or delete only, not a Get")
	}
	cells, applied, err := c.apply(r, condition, ms, group)
	if err != nil {
		return err
	}
	result.Processed = &applied
	for i := range ms {
		result.ResultOrException = append(result.ResultOrException, &pb.ResultOrException{Index: new(uint32(i)), Result: inlineResult(cells)})
		cells = nil
	}
	return nil
}

// apart runs actions that each succeed or fail alone. As in HBase, puts and
// deletes are held until an increment, an append or the end, and share a timestamp.
func (c *call) apart(r *region, actions []*pb.Action, ms []*mutation, group uint64) (entries []*pb.ResultOrException) {
	answer := func(i int, result *pb.Result, err error) {
		if err != nil {
			result = nil
		}
		entries = append(entries, &pb.ResultOrException{Index: new(actions[i].GetIndex()), Result: result, Exception: failureOf(err)})
	}
	var held []int
	release := func() {
		var (
			added  []store.Cell
			shared error
			now    = c.now()
		)
		for _, i := range held {
			shared = cmp.Or(shared, r.table.checkShape(ms[i]))
		}
		for _, i := range held {
			cells, err := c.prepare(r, ms[i], now)
			if err = cmp.Or(shared, err); err == nil {
				added, r.writes = append(added, cells...), r.writes+1
			}
			answer(i, &pb.Result{}, err)
		}
		r.table.cells.Add(added, now)
		held = nil
	}
	for i, m := range ms {
		switch {
		case len(c.out) > maxReplySize:
			answer(i, nil, throw("MultiActionResultTooLarge", "Max size exceeded"))
		case m == nil:
			result, err := c.answerGet(r, actions[i].GetGet())
			answer(i, result, err)
		case m.accumulates():
			release()
			cells, _, err := c.apply(r, nil, ms[i:i+1], group)
			answer(i, c.result(cells), err)
		default:
			held = append(held, i)
		}
	}
	release()
	return entries
}
