package cli

import (
	"errors"
	"io"
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

// enableCodes has a console obey escape codes, and reports whether it will.
func enableCodes(f *os.File) bool {
	var mode uint32
	console := windows.Handle(f.Fd())
	return f != os.Stdin && windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

func isClosedPipe(err error) bool {
	return errors.Is(err, windows.ERROR_NO_DATA) || errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, syscall.EPIPE)
}

// readerGone cannot tell here, so the next write finds out.
func readerGone(io.Writer) bool { return false }
