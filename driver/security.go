package driver

import "context"

// An Authenticator logs in to servers by SASL. Package kerberos provides one. It is
// safe for concurrent use.
type Authenticator interface {
	// Authenticate logs in to one server. It calls dial for each try, and the login
	// holds for the last connection. A failure that will not pass by waiting matches
	// hbase.ErrLoginFailed or hbase.ErrProtection.
	Authenticate(ctx context.Context, server Peer, dial func() (Tokens, error)) (Session, error)
	// Maintain keeps the credentials fresh until ctx ends.
	Maintain(ctx context.Context)
}

// A Peer is a server to log in to. A registry's seed may have either role.
type Peer struct {
	Host                 string
	Master, RegionServer bool
}

// Tokens carries the messages of a login.
type Tokens interface {
	Send(token []byte) error
	// Receive returns an *hbase.ServerError if the server refuses the login.
	Receive() ([]byte, error)
}

// A Session is a finished login.
type Session struct {
	// User is who the connection acts as.
	User string
	// Layer protects all that follows the login, unless it is nil.
	Layer Layer
}

// A Layer signs or encrypts a connection's bytes. Wrap and Unwrap can run at the same
// time, but each is for one goroutine.
type Layer interface {
	// MaxWrap is the most bytes that Wrap should be given.
	MaxWrap() int
	// Wrap appends the token for some bytes to dst.
	Wrap(dst, plain []byte) []byte
	// Unwrap checks the next token, which it may overwrite, and returns its bytes.
	Unwrap(token []byte) ([]byte, error)
}
