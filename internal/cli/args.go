package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora/internal/bytetext"
)

// takes checks a command's arguments against the names in its Use line: NAME is
// needed, [NAME] is optional, and ... repeats.
func takes(cmd *cobra.Command, args []string) error {
	names := strings.Fields(cmd.Use)[1:]
	for i, name := range names {
		if i >= len(args) && !strings.HasPrefix(name, "[") {
			return fmt.Errorf("%s is missing", strings.TrimSuffix(name, "..."))
		}
	}
	if len(args) > len(names) && !strings.Contains(cmd.Use, "...") {
		return fmt.Errorf("unexpected argument %q", args[len(names)])
	}
	return nil
}

// parseAll turns arguments into the bytes that they stand for.
func parseAll(args []string) ([]string, error) {
	parsed := make([]string, len(args))
	for i, arg := range args {
		var err error
		if parsed[i], err = bytetext.Parse(arg); err != nil {
			return nil, fmt.Errorf("argument '%.100s': %w", arg, err)
		}
	}
	return parsed, nil
}

// A bytesFlag is a flag whose text stands for any bytes.
type bytesFlag struct{ to *string }

func (f bytesFlag) Type() string { return "bytes" }

func (f bytesFlag) String() string { return bytetext.Escape(*f.to) }

func (f bytesFlag) Set(text string) (err error) {
	*f.to, err = bytetext.Parse(text)
	return err
}
