package remora

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/internal/wire"
)

const module = "github.com/remora-hbase/remora"

// The values of Config.Compression.
const (
	Gzip   = "gzip"
	Snappy = "snappy"
)

var extraSettings = slices.Concat(kerberosDetails, kerberosSwitches, tlsDetails, tlsSwitches, []setting{
	{"compression", func(d *draft, v string) error {
		switch d.Compression = strings.ToLower(v); d.Compression {
		case Gzip, Snappy:
		case "none":
			d.Compression = ""
		default:
			return errors.New("it is not none, gzip or snappy")
		}
		return nil
	}},
	{"log", func(d *draft, v string) error {
		var level slog.Level
		if d.Logger = nil; strings.EqualFold(v, "off") {
			return nil
		} else if level.UnmarshalText([]byte(v)) != nil {
			return errors.New("it is not off, error, warn, info or debug")
		}
		d.Logger = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
		return nil
	}},
})

// enabling makes a setting turn on the feature that it is for.
func enabling(on func(*draft) *bool, set setter) setter {
	return func(d *draft, v string) error {
		*on(d) = true
		return set(d, v)
	}
}

// postpone keeps the fault of a key until it is known whether the key's feature is on. It
// returns the fault of any other.
func (d *draft) postpone(key string, fault error) error {
	is := func(s setting) bool { return s.name == key }
	switch {
	case slices.ContainsFunc(kerberosDetails, is):
		d.kerberosFault = fault
	case slices.ContainsFunc(tlsDetails, is):
		d.tlsFault = fault
	default:
		return fault
	}
	return nil
}

// finishSecurity drops the settings of what is not on.
func (d *draft) finishSecurity() error {
	if d.Kerberos = d.kerberos(); !d.Kerberos.Enabled {
		d.kerberosFault = nil
	}
	if !d.TLS.Enabled {
		d.TLS, d.tlsFault = TLSConfig{}, nil
	}
	return errors.Join(d.kerberosFault, d.tlsFault)
}

// codec returns nil if compression is off.
func (c Config) codec() (driver.Codec, error) {
	switch {
	case c.Compression == "":
		return nil, nil
	case c.Compression == Gzip:
		return wire.Gzip{}, nil
	case c.Compression != Snappy:
		return nil, fmt.Errorf("compression %q is not %s or %s", c.Compression, Gzip, Snappy)
	case c.Snappy == nil:
		return nil, fmt.Errorf("to compress with Snappy, set Config.Snappy to Codec of package %s/snappy: %w", module, errors.ErrUnsupported)
	}
	return c.Snappy, nil
}

func orSilent(log *slog.Logger) *slog.Logger {
	if log == nil {
		return slog.New(slog.DiscardHandler)
	}
	return log
}
