package rawsock

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"testing"
	"time"
)

func pair(t *testing.T) (near net.Conn, far *net.TCPConn) {
	t.Helper()
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	if near, err = new(net.Dialer).DialContext(t.Context(), "tcp", l.Addr().String()); err == nil {
		far, err = l.AcceptTCP()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = errors.Join(near.Close(), far.Close()) })
	return Wrap(near), far
}

func TestMoreThanTheBuffersHoldComesBackWhole(t *testing.T) {
	near, far := pair(t)
	sent := make([]byte, 16<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	go func() {
		_, _ = io.CopyN(far, far, int64(len(sent))) // a failure cuts the echo short
		far.Close()
	}()
	written := make(chan int, 1)
	go func() {
		n, _ := near.Write(sent)
		written <- n
	}()
	if got, err := io.ReadAll(near); err != nil || !bytes.Equal(got, sent) || <-written != len(sent) {
		t.Errorf("%d of %d bytes came back, with error %v", len(got), len(sent), err)
	}
}

func TestFailuresAreThoseOfPackageNet(t *testing.T) {
	near, far := pair(t)
	read := func() error {
		_, err := near.Read(make([]byte, 1))
		return err
	}
	_ = near.SetReadDeadline(time.Now().Add(time.Millisecond))
	if err := read(); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("past the deadline: %v", err)
	}
	_ = errors.Join(near.SetReadDeadline(time.Time{}), far.SetLinger(0), far.Close())
	if failure, ok := errors.AsType[*net.OpError](read()); !ok || failure.Op != "read" || failure.Timeout() {
		t.Errorf("after a reset: %v", failure)
	}
	if _, err := near.Write([]byte{1}); err == nil {
		t.Error("a write succeeded after a reset")
	}

	near, _ = pair(t)
	time.AfterFunc(time.Millisecond, func() { near.Close() })
	if err := read(); !errors.Is(err, net.ErrClosed) {
		t.Errorf("closed during a read: %v", err)
	}
}
