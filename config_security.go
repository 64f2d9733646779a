package remora

import (
	"errors"
	"slices"
)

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
