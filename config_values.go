package remora

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/remora-hbase/remora/internal/siteconf"
)

type setter = func(*draft, string) error

func text(field func(*draft) *string) setter {
	return func(d *draft, v string) error {
		*field(d) = v
		return nil
	}
}

func port(field func(*draft) *string) setter {
	return func(d *draft, v string) error {
		if _, err := strconv.ParseUint(v, 10, 16); err != nil {
			return errors.New("it is not a port")
		}
		*field(d) = v
		return nil
	}
}

func duration(field func(*draft) *time.Duration) setter {
	return func(d *draft, v string) (err error) {
		if *field(d), err = time.ParseDuration(v); err != nil || *field(d) <= 0 {
			return errors.New("it is not a duration above zero with a unit, such as 5s or 250ms")
		}
		return nil
	}
}

// millis reads HBase's bare milliseconds. There zero means no limit, which
// Remora never has, so it gives the default.
func millis(field func(*draft) *time.Duration) setter {
	return func(d *draft, v string) error {
		n, err := parseInt(v)
		switch {
		case err == nil && n >= 0:
			*field(d) = time.Duration(min(n, math.MaxInt32)) * time.Millisecond
		case duration(field)(d, v) != nil:
			return errors.New("it is not a number of milliseconds")
		}
		return nil
	}
}

// count reads a number that is short of a count by extra.
func count(field func(*draft) *int, extra int) setter {
	return func(d *draft, v string) error {
		n, err := parseInt(v)
		if *field(d) = min(n, math.MaxInt32-1) + extra; err != nil || *field(d) < 1 {
			return fmt.Errorf("it is not a whole number of at least %d", 1-extra)
		}
		return nil
	}
}

func size(field func(*draft) *int) setter {
	return func(d *draft, v string) error {
		digits := strings.TrimRight(v, "KMGkmgIiBb ")
		shift, known := map[string]int{"": 0, "b": 0, "kib": 10, "mib": 20, "gib": 30}[strings.ToLower(strings.TrimSpace(v[len(digits):]))]
		n, err := strconv.Atoi(digits)
		if !known || err != nil || n <= 0 || n > math.MaxInt32>>shift {
			return errors.New("it is not a size below 2GiB, such as 65536, 64KiB or 2MiB")
		}
		*field(d) = n << shift
		return nil
	}
}

// parseInt clamps a number to what a Java int holds.
func parseInt(v string) (int, error) {
	n, err := siteconf.ParseInt(v)
	if err != nil {
		return 0, errors.New("it is not a whole number")
	}
	return int(min(max(n, math.MinInt32), math.MaxInt32)), nil
}

func parseBool(v string) (bool, error) {
	b, err := strconv.ParseBool(strings.ToLower(v))
	if err != nil {
		return false, errors.New("it is not true or false")
	}
	return b, nil
}

func flag(field func(*draft) *bool) setter {
	return func(d *draft, v string) (err error) {
		*field(d), err = parseBool(v)
		return err
	}
}
