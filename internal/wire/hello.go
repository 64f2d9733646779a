package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/remora-hbase/remora/internal/pb"
)

// A connection begins with one of these preambles. A login follows the second.
const (
	SimplePreamble   = "HBas\x00\x50"
	KerberosPreamble = "HBas\x00\x51"
)

// AppendHeader appends what follows the preamble and any login. The compressor is a Java
// class, or empty. Success has no reply.
func AppendHeader(b []byte, service, user, compressor string) []byte {
	// Servers switch behaviour on the client's version, so this must be an
	// HBase release and not Remora's own.
	return AppendToken(b, Marshal(&pb.ConnectionHeader{
		UserInfo:                 &pb.UserInformation{EffectiveUser: &user},
		ServiceName:              &service,
		CellBlockCodecClass:      new("org.apache.hadoop.hbase.codec.KeyValueCodec"),
		CellBlockCompressorClass: unlessEmpty(compressor),
		VersionInfo: &pb.VersionInfo{
			Version: new("2.6.0-remora"), VersionMajor: new(uint32(2)), VersionMinor: new(uint32(6)),
			Url: new(""), Revision: new(""), User: new(""), Date: new(""), SrcChecksum: new(""),
		},
	}))
}

// AppendProbe appends a header and then a ping, to learn what a port is.
func AppendProbe(b []byte, service string, timeout time.Duration) []byte {
	var ping Request
	ping.StartMulti(0, 0)
	return ping.Append(AppendHeader(b, service, "remora-probe", ""), 0, timeout)
}

// AppendToken appends bytes after their length.
func AppendToken(b, token []byte) []byte {
	return append(binary.BigEndian.AppendUint32(b, uint32(len(token))), token...)
}

// ErrNoKerberos is the answer to a login from a server that has simple authentication.
var ErrNoKerberos = errors.New("the server has no Kerberos")

// ReadChallenge reads a server's answer to one token of a login.
func ReadChallenge(r io.Reader, server string) ([]byte, error) {
	const success, failure = 0, 1
	var status int32
	if err := binary.Read(r, binary.BigEndian, &status); err != nil {
		return nil, err
	}
	if status != success && status != failure {
		return nil, Malformed(fmt.Sprintf("the answer to a login begins %08x, which is not HBase's RPC protocol", uint32(status)))
	}
	first, err := readLoginField(r)
	if err != nil || status == success {
		return first, err
	}
	message, err := readLoginField(r)
	if err != nil {
		return nil, err
	}
	return nil, Exception(string(first), string(message), server)
}

func readLoginField(r io.Reader) ([]byte, error) {
	const switchToSimple, absent, longest = -88, -1, 1 << 20
	var size int32
	switch err := binary.Read(r, binary.BigEndian, &size); {
	case err != nil || size == absent:
		return nil, err
	case size == switchToSimple:
		return nil, ErrNoKerberos
	case size < 0 || size > longest:
		return nil, Malformed(fmt.Sprintf("the answer to a login claims to have %d bytes", size))
	}
	b := make([]byte, size)
	_, err := io.ReadFull(r, b)
	return b, err
}
