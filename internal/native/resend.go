package native

import (
	"errors"
	"sync"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/rpc"
)

// nonceLife is how long a nonce is trusted. Servers keep one for 30 minutes by
// default.
const nonceLife = 10 * time.Minute

var (
	errNonceExpired = retry.Final(errors.New("the server may have forgotten the write's nonce"))
	errNonceLeft    = retry.Final(errors.New("the region has left the server that knows the write's nonce"))
)

// routePinned prepares another attempt at an increment or append that may have
// been applied. It can go only to the process that may have applied it.
func (r *runner) routePinned(limit retry.Limit, s *seat) {
	// If meta cannot be read, the pinned server is still worth asking.
	current, _ := r.table.Locate(retry.Limit{Ctx: limit.Ctx, Deadline: time.Now().Add(time.Until(limit.Deadline) / 4)}, locate.Probe{Key: s.key})
	switch {
	case time.Since(s.pinned) > nonceLife:
		s.Err = at(s.pin, errNonceExpired)
	case current != nil && (current.Region.Server.Addr != s.pin.Region.Server.Addr || current.StartCode != s.pin.StartCode):
		s.Err = at(s.pin, errNonceLeft)
	default:
		if s.location = current; current == nil {
			s.location = s.pin
		}
		s.Region, r.resends = s.location.Region, append(r.resends, s)
	}
}

// send makes one attempt at every seat that has been routed.
func (r *runner) send(limit retry.Limit) {
	if len(r.resends) > 0 {
		defer r.resend(limit).Wait()
	}
	r.group.Do(limit, r.calls)
	r.calls = r.calls[:0]
}

// resend starts the attempts at the seats that are pinned.
func (r *runner) resend(limit retry.Limit) *sync.WaitGroup {
	type process struct {
		server    *rpc.Server
		startCode uint64
	}
	shares := map[process][]*rpc.Call{}
	for _, s := range r.resends {
		p := process{s.Region.Server, s.pin.StartCode}
		shares[p] = append(shares[p], &s.Call)
	}
	r.resends = nil
	sending := new(sync.WaitGroup)
	for p, calls := range shares {
		sending.Go(func() { p.server.Resend(limit, p.startCode, calls) })
	}
	return sending
}

// repeatedNonce reports whether an error is how HBase 1.2 says that it has already applied
// a write.
func repeatedNonce(err error) bool {
	e, ok := errors.AsType[*hbase.ServerError](err)
	return ok && e.Name() == "OperationConflictException"
}
