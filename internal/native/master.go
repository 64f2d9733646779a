package native

import (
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

// nonce returns what makes the master start a procedure once, however often its
// request is sent.
func (t *Transport) nonce() (group, nonce *uint64) { return &t.nonceGroup, new(t.nonces.Add(1)) }

// Procedures are polled quickly at first, since most take well under a second.
const (
	firstPoll = 10 * time.Millisecond
	lastPoll  = 250 * time.Millisecond
)

// procedure has the master start a procedure, and waits for its result.
func (t *Transport) procedure(b *retry.Budget, method string, param proto.Message) error {
	var started pb.CreateTableResponse
	start := masterCall{method: method, param: param, result: &started}
	if err := t.askMaster(b, &start); err != nil {
		return withOutcome(err, start.unknown)
	}
	if started.ProcId == nil { // an old master, which has already finished
		return nil
	}
	var status pb.GetProcedureResultResponse
	poll := masterCall{method: "getProcedureResult", param: &pb.GetProcedureResultRequest{ProcId: started.ProcId}, result: &status}
	for pause := firstPoll; ; pause = min(pause*3/2, lastPoll) {
		if err := t.askMaster(b, &poll); err != nil {
			return withOutcome(err, true)
		}
		failure := &hbase.OpError{Step: hbase.StepProcedure, Server: poll.server, Attempts: 1}
		switch status.GetState() {
		case pb.GetProcedureResultResponse_FINISHED:
			if status.GetException() == nil {
				return nil
			}
			cause := status.GetException().GetGenericException()
			failure.Err = wire.Exception(cause.GetClassName(), cause.GetMessage(), poll.server)
			return failure
		case pb.GetProcedureResultResponse_NOT_FOUND:
			failure.Err = errors.New("the master has no record of the procedure")
			return withOutcome(failure, true)
		case pb.GetProcedureResultResponse_RUNNING:
			if !b.Sleep(pause) {
				failure.Err, failure.Interrupt = fmt.Errorf("procedure %d is still running", started.GetProcId()), b.Err()
				return withOutcome(failure, true)
			}
		}
	}
}

func withOutcome(err error, unknown bool) error {
	e := retry.AsOpError(err)
	e.OutcomeUnknown = unknown
	return e
}
