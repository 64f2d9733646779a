package gateway

import (
	"maps"

	"github.com/remora-hbase/remora/internal/thriftwire"
)

// A reply is a call's result, or nil if it has none.
type reply = thriftwire.Writable

// A method is one call of an API. bind returns its arguments, to be read, and its handler.
type method struct {
	flags flags
	bind  func() (thriftwire.Readable, func(*session) (reply, error))
}

type flags uint8

const (
	reads  flags = 0
	writes flags = 1 << iota
	// picky and creates say that a call declares Failed's second field, and its third.
	picky
	creates
)

func on[A any, Args interface { //nolint:forbidigo // a constraint
	*A
	thriftwire.Readable
}](f flags, handle func(*session, Args) (reply, error)) method {
	return method{f, func() (thriftwire.Readable, func(*session) (reply, error)) {
		args := Args(new(A))
		return args, func(s *session) (reply, error) { return handle(s, args) }
	}}
}

// withIdentity joins groups of methods, and adds those that say what the server is.
func withIdentity(groups ...map[string]method) map[string]method {
	methods := map[string]method{}
	for _, group := range groups {
		maps.Copy(methods, group)
	}
	methods["getThriftServerType"] = on(reads, func(s *session, _ *thriftwire.Empty) (reply, error) {
		return &thriftwire.IntReply{Value: int32(s.cfg.API)}, nil
	})
	methods["getClusterId"] = on(reads, func(s *session, _ *thriftwire.Empty) (reply, error) {
		id, err := s.client.Transport().ClusterID(s.life)
		return &thriftwire.TextReply{Value: id}, err
	})
	return methods
}

func flag(value bool, err error) (reply, error) { return &thriftwire.FlagReply{Value: value}, err }

func each[From, To any](from []From, convert func(From) To) []To { //nolint:forbidigo // a constraint
	to := make([]To, len(from))
	for i := range from {
		to[i] = convert(from[i])
	}
	return to
}
