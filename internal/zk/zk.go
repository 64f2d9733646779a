// Package zk reads znodes from one ZooKeeper server.
//
// HBase's clients need nothing more: no watches, writes or lasting session.
// The general Go client cannot be stopped by a context, hides why a server
// failed, and allocates whatever length a wrong kind of port appears to send.
package zk

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"
)

var (
	// ErrNoNode means that the znode does not exist.
	ErrNoNode = errors.New("does not exist")
	// ErrNoAuth means that the znode's ACL does not let everyone read it.
	ErrNoAuth = errors.New("may not be read without a login")
	// ErrNotZooKeeper means that the answer was in some other protocol.
	ErrNotZooKeeper = errors.New("the answer is not ZooKeeper's: is this its client port?")
)

const (
	opGetData     = 4
	opGetChildren = 8
	opClose       = -11

	codeNoNode = -101
	codeNoAuth = -102

	passwordSize = 16
	// maxPacket is ZooKeeper's own default limit, with room for a header.
	maxPacket = 1<<20 + 1024
)

// A Session is a short-lived session on a connection that the caller owns. It
// sets no deadlines: to interrupt it, close the connection.
type Session struct {
	conn io.ReadWriter
	xid  int32
}

// Open starts a session, which the server ends after timeout without a request.
func Open(conn io.ReadWriter, timeout time.Duration) (*Session, error) {
	s := &Session{conn: conn}
	b := make([]byte, 4+8) // protocol version, last transaction seen
	b = appendInt(b, int32(min(timeout, time.Hour).Milliseconds()))
	b = appendInt(append(b, make([]byte, 8)...), passwordSize) // session id
	b = append(b, make([]byte, passwordSize)...)
	reply, err := s.exchange(append(b, 1)) // a read-only server will do
	switch {
	case errors.Is(err, io.EOF):
		return nil, errors.New("the server closed the connection: it has no quorum, has too many clients, or is not ZooKeeper")
	case err != nil:
		return nil, err
	case len(reply) < 4+4+8+4+passwordSize || binary.BigEndian.Uint32(reply[16:]) != passwordSize:
		return nil, ErrNotZooKeeper
	}
	return s, nil
}

// Visit gives use a session on a connection, and closes both. If the context ends first,
// that interrupts it.
func Visit(ctx context.Context, conn io.ReadWriteCloser, timeout time.Duration, use func(*Session) error) error {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	session, err := Open(conn, timeout)
	if err != nil {
		return err
	}
	defer session.Close()
	return use(session)
}

// Get returns a znode's data.
func (s *Session) Get(path string) ([]byte, error) {
	reply, err := s.read(opGetData, path)
	if err != nil {
		return nil, err
	}
	data, _, err := cutBuffer(reply)
	return data, err
}

// Children returns the names of a znode's children.
func (s *Session) Children(path string) (names []string, _ error) {
	reply, err := s.read(opGetChildren, path)
	if err != nil {
		return nil, err
	} else if len(reply) < 4 {
		return nil, ErrNotZooKeeper
	}
	for n, rest := readInt(reply), reply[4:]; n > 0; n-- {
		var name []byte
		if name, rest, err = cutBuffer(rest); err != nil {
			return nil, err
		}
		names = append(names, string(name))
	}
	return names, nil
}

// read returns the body of the reply to an operation on a znode.
func (s *Session) read(op int32, path string) ([]byte, error) {
	b := append(appendInt(s.header(op), int32(len(path))), path...)
	reply, err := s.exchange(append(b, 0)) // no watch
	if err != nil {
		return nil, err
	}
	const headerSize = 4 + 8 + 4 // request id, transaction, error code
	if len(reply) < headerSize || readInt(reply) != s.xid {
		return nil, ErrNotZooKeeper
	}
	switch code := readInt(reply[12:]); code {
	case 0:
	case codeNoNode:
		return nil, fmt.Errorf("znode %s %w", path, ErrNoNode)
	case codeNoAuth:
		return nil, fmt.Errorf("znode %s %w", path, ErrNoAuth)
	default:
		return nil, fmt.Errorf("znode %s: ZooKeeper error %d", path, code)
	}
	return reply[headerSize:], nil
}

func cutBuffer(b []byte) (data, rest []byte, _ error) {
	if len(b) < 4 || int(readInt(b)) > len(b)-4 {
		return nil, nil, ErrNotZooKeeper
	}
	end := 4 + max(readInt(b), 0) // a length of -1 is no data
	return b[4:end], b[end:], nil
}

// Close asks the server to end the session, and does not wait for the answer.
func (s *Session) Close() {
	_ = s.send(s.header(opClose)) // if this is lost, the session expires
}

func (s *Session) header(op int32) []byte {
	s.xid++
	return appendInt(appendInt(nil, s.xid), op)
}

func (s *Session) send(packet []byte) error {
	_, err := s.conn.Write(append(appendInt(nil, int32(len(packet))), packet...))
	return err
}

func (s *Session) exchange(packet []byte) ([]byte, error) {
	if err := s.send(packet); err != nil {
		return nil, err
	}
	var prefix [4]byte
	if _, err := io.ReadFull(s.conn, prefix[:]); err != nil {
		return nil, err
	}
	size := readInt(prefix[:])
	if size < 0 || size > maxPacket {
		return nil, fmt.Errorf("%w It begins %q", ErrNotZooKeeper, prefix)
	}
	reply := make([]byte, size)
	_, err := io.ReadFull(s.conn, reply)
	return reply, err
}

func appendInt(b []byte, v int32) []byte { return binary.BigEndian.AppendUint32(b, uint32(v)) }

func readInt(b []byte) int32 { return int32(binary.BigEndian.Uint32(b)) }
