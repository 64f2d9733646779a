package rpc

import (
	"errors"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

var errRestarted = retry.Final(errors.New("the server has restarted, and has forgotten the write's nonce"))

// Resend makes another attempt at each of some calls, which may already have been
// applied by the process that has the given start code. Only that process knows
// their nonces.
//
// The socket is opened first and the server identified afterwards. If it is still
// the same process then, no other can have accepted the socket.
func (s *Server) Resend(limit retry.Limit, startCode uint64, calls []*Call) {
	var info pb.GetServerInfoResponse
	c, err := s.connect(limit, Resends)
	if err == nil {
		err = s.Invoke(limit, Admin, "GetServerInfo", nil, &info)
	}
	if err == nil && info.GetServerInfo().GetServerName().GetStartCode() != startCode {
		err = retry.At(hbase.StepConnect, s.Addr, errRestarted)
	}
	for len(calls) > 0 {
		pending := make([]*Pending, min(len(calls), loneSlots))
		for i := range pending {
			req := wire.Request{Trace: s.links[Resends].pool.Trace(limit.Ctx)}
			req.Single(calls[i].Region.Specifier, &calls[i].Action)
			pending[i] = start(c, err, &req, limit.Deadline, nil)
		}
		for i, p := range pending {
			reply, call := p.Wait(limit), calls[i]
			if reply.Err == nil {
				if call.Outcome, reply.Err = wire.DecodeSingle(&reply, s.Addr, call.Action.Shape); reply.Err != nil {
					reply.Err = retry.At(hbase.StepRequest, s.Addr, reply.Err)
				}
			}
			call.Err, call.Sent, call.Merged = reply.Err, err == nil, false
			reply.Release()
		}
		calls = calls[len(pending):]
	}
}
