package remora

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/remora-hbase/remora/driver"
)

// A KerberosConfig says how to log in to a secure cluster. The credentials are Keytab or
// Password, with Principal, or else a ticket cache.
type KerberosConfig struct {
	// Enabled turns Kerberos on. So does any other field but Provider.
	Enabled bool
	// Provider must be kerberos.Provider, of package github.com/remora-hbase/remora/kerberos.
	Provider func(KerberosConfig, *slog.Logger) (driver.Authenticator, error)

	// Principal is the client's, in which _HOST is this machine's name. The default is
	// the keytab's first, or the ticket cache's.
	Principal string
	// Keytab is a file, which is read again at each login.
	Keytab   string
	Password Secret
	// TicketCache is a file that kinit has written. The default is KRB5CCNAME, or else
	// that of krb5.conf.
	TicketCache string
	// Krb5Conf is the realm's configuration. The default is KRB5_CONFIG, or else
	// /etc/krb5.conf.
	Krb5Conf string

	// These name the servers, and _HOST in them is the server's name. The default for
	// each is the other or, with neither, hbase/_HOST.
	MasterPrincipal, RegionServerPrincipal string
	// Protection lists levels in order of preference. If a server offers none of them,
	// a stronger one is used, and never a weaker. The default is Authentication.
	Protection []Protection
	// ProxyUser is a user to act for, which the cluster must allow the principal.
	ProxyUser string
	// AllowSimple lets the client go on without a login, and so without any
	// Protection, if a server has no Kerberos.
	AllowSimple bool
}

// A Protection is what a Kerberos login does for the traffic after it.
type Protection int

// The levels of hbase.rpc.protection.
const (
	// Authentication proves who both sides are, and leaves the traffic as it is.
	Authentication Protection = iota + 1
	// Integrity also signs the traffic.
	Integrity
	// Privacy also encrypts it.
	Privacy
)

func (p Protection) String() string {
	if p < Authentication || p > Privacy {
		return fmt.Sprintf("Protection(%d)", int(p))
	}
	return [...]string{Authentication: "authentication", Integrity: "integrity", Privacy: "privacy"}[p]
}

var kerberosSwitches = []setting{
	{"hbase.security.authentication", func(d *draft, v string) error {
		if d.Kerberos.Enabled = strings.EqualFold(v, "kerberos"); !d.Kerberos.Enabled && !strings.EqualFold(v, "simple") {
			return errors.New("it is not simple or kerberos")
		}
		return nil
	}},
	{"principal", enabling(kerberosOn, text(func(d *draft) *string { return &d.Kerberos.Principal }))},
	{"keytab", credential(func(k *KerberosConfig, v string) { k.Keytab = v })},
	{"kerberos_password", credential(func(k *KerberosConfig, v string) { k.Password = Secret(v) })},
	{"ticket_cache", credential(func(k *KerberosConfig, v string) { k.TicketCache = v })},
	{"krb5_conf", text(func(d *draft) *string { return &d.Kerberos.Krb5Conf })},
	{"server_principal", enabling(kerberosOn, func(d *draft, v string) error {
		d.Kerberos.MasterPrincipal, d.Kerberos.RegionServerPrincipal = v, v
		return nil
	})},
	{"protection", enabling(kerberosOn, setProtection)},
	{"proxy_user", enabling(kerberosOn, text(func(d *draft) *string { return &d.Kerberos.ProxyUser }))},
	{"kerberos", flag(kerberosOn)},
}

// kerberosDetails are HBase's keys that mean nothing until Kerberos is on.
var kerberosDetails = []setting{
	{"hbase.client.kerberos.principal", text(func(d *draft) *string { return &d.sitePrincipal })},
	{"hbase.client.keytab.principal", text(func(d *draft) *string { return &d.sitePrincipal })},
	{"hbase.client.keytab.file", text(func(d *draft) *string { return &d.siteKeytab })},
	{"hbase.master.kerberos.principal", text(func(d *draft) *string { return &d.Kerberos.MasterPrincipal })},
	{"hbase.regionserver.kerberos.principal", text(func(d *draft) *string { return &d.Kerberos.RegionServerPrincipal })},
	{"hbase.rpc.protection", setProtection},
	{"hbase.ipc.client.fallback-to-simple-auth-allowed", flag(func(d *draft) *bool { return &d.Kerberos.AllowSimple })},
}

func kerberosOn(d *draft) *bool { return &d.Kerberos.Enabled }

// credential makes a setting replace the credentials of an earlier source.
func credential(set func(*KerberosConfig, string)) setter {
	return func(d *draft, v string) error {
		k := &d.Kerberos
		k.Enabled, k.Keytab, k.Password, k.TicketCache = true, "", "", ""
		set(k, v)
		return nil
	}
}

func setProtection(d *draft, list string) error {
	d.Kerberos.Protection = nil
	for _, name := range splitList(list) {
		p := Authentication
		for ; !strings.EqualFold(name, p.String()); p++ {
			if p == Privacy {
				return errors.New("it is not authentication, integrity or privacy")
			}
		}
		d.Kerberos.Protection = append(d.Kerberos.Protection, p)
	}
	return nil
}

// kerberos returns what the sources have said of Kerberos.
func (d *draft) kerberos() KerberosConfig {
	k := d.Kerberos
	switch {
	case !k.Enabled:
		return KerberosConfig{}
	case k.Keytab == "" && k.Password == "" && k.TicketCache == "":
		k.Keytab = d.siteKeytab
	}
	if k.Principal == "" && k.Keytab == d.siteKeytab && k.Keytab != "" {
		k.Principal = d.sitePrincipal
	}
	return k
}

func (k KerberosConfig) withDefaults() KerberosConfig {
	k.Enabled = k.Enabled || len(k.Protection) > 0 || k.AllowSimple || k.Password != "" ||
		k.Principal+k.Keytab+k.TicketCache+k.Krb5Conf+k.MasterPrincipal+k.RegionServerPrincipal+k.ProxyUser != ""
	return k
}

// authenticator returns nil if Kerberos is off.
func (k KerberosConfig) authenticator(log *slog.Logger) (driver.Authenticator, error) {
	switch {
	case !k.Enabled:
		return nil, nil
	case k.Provider == nil:
		return nil, fmt.Errorf("to log in with Kerberos, set Config.Kerberos.Provider to Provider of package %s/kerberos: %w", module, errors.ErrUnsupported)
	}
	return k.Provider(k, log)
}
