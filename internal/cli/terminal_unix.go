//go:build unix

package cli

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

func enableCodes(*os.File) bool { return true }

func isClosedPipe(err error) bool { return errors.Is(err, unix.EPIPE) }

// readerGone reports whether a stream is a pipe that has lost its reader, without
// writing to it.
func readerGone(stream io.Writer) bool {
	f, ok := stream.(*os.File)
	if !ok {
		return false
	}
	if info, err := f.Stat(); err != nil || info.Mode()&os.ModeNamedPipe == 0 {
		return false
	}
	polled := []unix.PollFd{{Fd: int32(f.Fd()), Events: unix.POLLOUT}}
	_, err := unix.Poll(polled, 0)
	return err == nil && polled[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
}
