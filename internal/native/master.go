package native

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/rpc"
	"github.com/remora-hbase/remora/internal/wire"
)

// A masterCall is a method of the active master, retried until it is answered.
type masterCall struct {
	method        string
	param, result proto.Message

	// server is the master that was last asked, and unknown is set once an
	// attempt may have been carried out.
	server  string
	unknown bool
}

func (t *Transport) askMaster(b *retry.Budget, call *masterCall) error {
	return b.Do(func(limit retry.Limit) (err error) {
		if call.server, err = t.finder.Find(limit, locate.ActiveMaster); err != nil {
			return err
		}
		server := t.pool.Server(call.server)
		if err = server.Connect(limit, rpc.Master); err == nil {
			err = server.Invoke(limit, rpc.Master, call.method, call.param, call.result)
			call.unknown = call.unknown || err != nil && !retry.Classify(err).Refused
		}
		if err != nil && retry.Classify(err).Relocate {
			t.finder.Forget(locate.ActiveMaster, call.server)
		}
		return err
	})
}

// ask is askMaster for a question that changes nothing.
func (t *Transport) ask(ctx context.Context, method string, param, result proto.Message) error {
	b := t.start(ctx)
	return t.askMaster(&b, &masterCall{method: method, param: param, result: result})
}

// tell is askMaster for a change.
func (t *Transport) tell(b *retry.Budget, method string, param, result proto.Message) error {
	call := masterCall{method: method, param: param, result: result}
	if err := t.askMaster(b, &call); err != nil {
		return withOutcome(err, call.unknown)
	}
	return nil
}

// nonce returns what makes the master start a procedure once, however often its
// request is sent.
func (t *Transport) nonce() (group, nonce *uint64) {
	n := t.newNonces(1)
	return &n.Group, &n.Number
}

// Changes are polled quickly at first, since most take well under a second.
const (
	firstPoll = 10 * time.Millisecond
	lastPoll  = 250 * time.Millisecond
)

// poll waits for a change that is under way, until done reports true or an error.
func poll(b *retry.Budget, what string, done func() (bool, error)) error {
	for pause := firstPoll; ; pause = min(pause*3/2, lastPoll) {
		if over, err := done(); err != nil {
			return withOutcome(err, !over)
		} else if over {
			return nil
		}
		if !b.Sleep(pause) {
			return &hbase.OpError{
				Step: hbase.StepProcedure, Attempts: 1, Err: fmt.Errorf("%s is still running", what), Interrupt: b.Err(), OutcomeUnknown: true,
			}
		}
	}
}

// procedure has the master start a procedure, and waits for its result.
func (t *Transport) procedure(ctx context.Context, method string, param proto.Message) error {
	var started pb.CreateTableResponse
	b := t.start(ctx)
	if err := t.tell(&b, method, param, &started); err != nil || started.ProcId == nil { // an old master has already finished
		return err
	}
	return t.await(&b, started.GetProcId())
}

func (t *Transport) await(b *retry.Budget, id uint64) error {
	var status pb.GetProcedureResultResponse
	call := masterCall{method: "getProcedureResult", param: &pb.GetProcedureResultRequest{ProcId: &id}, result: &status}
	return poll(b, fmt.Sprint("procedure ", id), func() (bool, error) {
		if err := t.askMaster(b, &call); err != nil {
			return false, err
		}
		failure := &hbase.OpError{Step: hbase.StepProcedure, Server: call.server, Attempts: 1}
		switch cause := status.GetException().GetGenericException(); {
		case status.GetState() == pb.GetProcedureResultResponse_NOT_FOUND:
			failure.Err = errors.New("the master has no record of the procedure")
			return false, failure
		case status.GetState() == pb.GetProcedureResultResponse_FINISHED && status.GetException() != nil:
			failure.Err = wire.Exception(cause.GetClassName(), cause.GetMessage(), call.server)
			return true, failure
		}
		return status.GetState() == pb.GetProcedureResultResponse_FINISHED, nil
	})
}

func withOutcome(err error, unknown bool) error {
	e := retry.AsOpError(err)
	e.OutcomeUnknown = unknown
	return e
}
