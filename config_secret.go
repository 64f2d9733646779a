package remora

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// A Secret is a password. Printed, logged or encoded as text, it is "[hidden]".
type Secret string

func (s Secret) String() string {
	if s == "" {
		return ""
	}
	return "[hidden]"
}

// Format implements [fmt.Formatter], for every verb.
func (s Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, s.String()) }

// MarshalText implements [encoding.TextMarshaler].
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

func secret(field func(*draft) *Secret) setter {
	return func(d *draft, v string) error {
		*field(d) = Secret(v)
		return nil
	}
}

// refuseSecrets keeps passwords out of URLs, which end up in logs and in lists of
// processes. It runs before anything that could quote the URL.
func refuseSecrets(rawURL string) error {
	if strings.Contains(strings.ToLower(rawURL), "password=") {
		return errors.New("a password cannot be given here: set REMORA_KERBEROS_PASSWORD, REMORA_TLS_KEY_PASSWORD or REMORA_TLS_CA_PASSWORD")
	}
	return nil
}
