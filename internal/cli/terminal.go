package cli

import (
	"errors"
	"io"
	"os"

	"golang.org/x/term"
)

// A screen is what a stream can show. The zero screen is a file or a pipe.
type screen struct {
	width int
	// codes means that it can erase a line, and colour that it may be given styles.
	codes, colour bool
}

func screenOf(stream io.Writer) screen {
	f, ok := stream.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return screen{}
	}
	s := screen{width: 80, codes: os.Getenv("TERM") != "dumb" && enableCodes(f)}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		s.width = width
	}
	s.colour = s.codes && os.Getenv("NO_COLOR") == ""
	return s
}

// A style is the parameter of a terminal's code for it.
type style string

const (
	plain  style = ""
	bold   style = "1"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

func (s screen) paint(st style, text string) string {
	if !s.colour || st == plain {
		return text
	}
	return "\x1b[" + string(st) + "m" + text + "\x1b[0m"
}

// errReaderGone means that whoever read the output has all that they want.
var errReaderGone = errors.New("standard output was closed")

// outputError tells a closed pipe on standard output from one to a server.
func outputError(err error) error {
	if err != nil && isClosedPipe(err) {
		return errReaderGone
	}
	return err
}
