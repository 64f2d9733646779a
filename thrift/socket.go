package thrift

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	apache "github.com/apache/thrift/lib/go/thrift"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/thriftwire"
)

// A request is one message, and where its reply's result goes, if it has one.
type request struct {
	method string
	args   thriftwire.Writable
	result thriftwire.Result
}

// A socket carries one request at a time.
type socket struct {
	// net is beneath any TLS, whose Close can block.
	net  net.Conn
	conn *thriftwire.Conn
	host *host
	// old means that the server's Thrift 2 is from before HBase 2.2.
	old bool
	// born is when it was dialled, and used when it last had a reply.
	born, used time.Time
	// spoilt means that the stream is not at the end of a reply, so that whatever comes next
	// would be taken for the answer to another request.
	spoilt bool

	// The rest is under the pool's lock.
	busy, gone bool
	// scanners counts those opened here, and waiters are the scans that need it.
	scanners int
	waiters  list.List
}

var errHungUp = errors.New("the server closed the socket")

// exchange sends a request and reads its reply. sent says whether the server may have
// been given all of it.
func (s *socket) exchange(limit retry.Limit, r request) (reply thriftwire.Reply, sent bool, err error) {
	_ = s.net.SetDeadline(limit.Deadline) // the write reports a closed socket
	if limit.Ctx.Done() != nil {
		stop := context.AfterFunc(limit.Ctx, func() { s.net.Close() })
		defer func() { s.spoilt = !stop() || s.spoilt }()
	}
	reply, sent, err = s.conn.Call(r.method, r.args, r.result)
	s.spoilt = err != nil || s.conn.Unread() || reply.Refusal != nil && reply.Refusal.TypeId() == apache.PROTOCOL_ERROR
	switch {
	case err == nil:
		s.used = time.Now()
	case errors.Is(err, os.ErrDeadlineExceeded) || limit.Ctx.Err() != nil:
		err = retry.ErrNoAnswer
	case errors.Is(err, hbase.ErrTLS):
		err = retry.Final(err)
	case errors.Is(err, thriftwire.ErrGarbled):
		err = fmt.Errorf("%w: %w", hbase.ErrMalformedReply, err)
	case errors.Is(err, hbase.ErrTooLarge):
		err = fmt.Errorf("%w (max_reply_size)", err)
	default:
		err = fmt.Errorf("%w: %w", errHungUp, err)
	}
	return reply, sent, err
}

// knows reports whether the server has a method, by calling it.
func (s *socket) knows(limit retry.Limit, r request) (bool, error) {
	reply, _, err := s.exchange(limit, r)
	if err == nil && s.spoilt {
		err = fmt.Errorf("%w: %s", errHungUp, reply.Refusal.Error())
	}
	return reply.Refusal == nil || reply.Refusal.TypeId() != apache.UNKNOWN_METHOD, err
}

// ping returns the number of the server's API, or zero if it is too old to say.
func (s *socket) ping(limit retry.Limit) (api int, err error) {
	var kind thriftwire.IntReply
	_, err = s.knows(limit, request{"getThriftServerType", new(thriftwire.Empty), &kind})
	return int(kind.Value), err
}
