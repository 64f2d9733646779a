package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bytetext"
	"github.com/remora-hbase/remora/internal/days"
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

// nameOfArgument returns what a command's Use line calls its ith argument, or "".
func nameOfArgument(cmd *cobra.Command, i int) string {
	names := strings.Fields(cmd.Use)[1:]
	if last := len(names) - 1; i > last && strings.Contains(cmd.Use, "...") {
		i = last
	} else if i > last {
		return ""
	}
	return strings.Trim(names[i], "[].")
}

// argumentsNamed returns those of a command's arguments that its Use line calls by a name.
func argumentsNamed(cmd *cobra.Command, args []string, name string) (found []string) {
	for i, arg := range args {
		if nameOfArgument(cmd, i) == name {
			found = append(found, arg)
		}
	}
	return found
}

// shieldNumbers escapes the sign of each negative number that is an argument, or
// it would be taken for a flag. It never returns nil, for which cobra would read
// os.Args.
func shieldNumbers(args []string) []string {
	shielded := append([]string{}, args...)
	for i := 1; i < len(args); i++ {
		digits, negative := strings.CutPrefix(args[i], "-")
		flagValue := strings.HasPrefix(args[i-1], "--") && !strings.Contains(args[i-1], "=")
		if negative && !flagValue && digits != "" && strings.Trim(digits, "0123456789") == "" {
			shielded[i] = `\x2D` + digits
		}
	}
	return shielded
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

// A filterFlag is an expression of the filter language. Its strings stand for
// bytes, as every argument does.
type filterFlag struct{ to *filter.Filter }

func (f filterFlag) Type() string { return "filter" }

func (f filterFlag) String() string { return "" }

func (f filterFlag) Set(text string) error {
	// An escaped quote is data, so it must not end its string.
	expression, err := bytetext.Parse(strings.ReplaceAll(text, `\x27`, `\x27\x27`))
	if err != nil {
		return err
	}
	parsed, err := filter.Parse(expression)
	if e, ok := errors.AsType[*filter.SyntaxError](err); ok {
		e.Position = typedPosition(text, e.Position)
	}
	*f.to = filter.And(*f.to, parsed)
	return err
}

// typedPosition converts a position in an expression to one in the text that
// stood for it.
func typedPosition(text string, position int) int {
	at := 0
	for ; position > 1 && at < len(text); position, at = position-1, at+1 {
		if strings.HasPrefix(text[at:], `\x27`) {
			position--
		}
		if strings.HasPrefix(text[at:], `\x`) {
			at += len(`x00`)
		}
	}
	return utf8.RuneCountInString(text[:min(at, len(text))]) + 1
}

// A ttlFlag is a duration that can be in days.
type ttlFlag struct{ to *time.Duration }

func (f ttlFlag) Type() string { return "duration" }

func (f ttlFlag) String() string { return "" }

func (f ttlFlag) Set(text string) (err error) {
	*f.to, err = days.ParseDuration(text)
	return err
}

// A timeFlag is a timestamp in milliseconds, or a time as RFC 3339 spells it.
type timeFlag struct{ to *hbase.Timestamp }

func (f timeFlag) Type() string { return "time" }

func (f timeFlag) String() string { return "" }

func (f timeFlag) Set(text string) error {
	millis, err := strconv.ParseInt(text, 10, 64)
	if t, timeErr := time.Parse(time.RFC3339, text); timeErr == nil {
		millis, err = t.UnixMilli(), nil
	}
	if *f.to = hbase.At(millis); err != nil || millis < 0 {
		return errors.New("it is neither Unix milliseconds nor a time such as 2027-01-31T12:00:00Z")
	}
	return nil
}
