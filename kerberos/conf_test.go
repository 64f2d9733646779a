package kerberos

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/keytab"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
)

const companyConf = "\ufeff# As a distribution and an administrator leave it.\r\n" + `includedir $DIR/conf.d/
includedir $DIR/absent/

[libdefaults]
	dns_canonicalize_hostname = fallback
	default_realm = A.TEST # ours
	Default_Ccache_Name = "KEYRING:persistent:%{uid}"
	default_tgs_enctypes = DEFAULT, -aes-sha2 +rc4

[realms]
 A.TEST = {
  kdc = one.a.test
  auth_to_local_names = {
    kdc = not-a-kdc
  }
  kdc = [::1]:750
 }*
 B.TEST =
 {
  kdc = tcp/one.b.test:89 two.b.test
 }

[domain_realm]
 .b.test = B.TEST
 odd.b.test = A.TEST
`

func writeFiles(t *testing.T, files map[string]string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(strings.ReplaceAll(text, "$DIR", dir)), 0o600))
	}
	return dir
}

func TestConfAsCompaniesWriteIt(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"krb5.conf":         companyConf,
		"conf.d/policy":     "[libdefaults]\npermitted_enctypes = aes256-cts-hmac-sha384-192 camellia256-cts-cmac aes128-cts\n",
		"conf.d/old.rpmnew": "[libdefaults]\ndefault_realm = OLD\n",
	})
	t.Setenv("KRB5_CONFIG", filepath.Join(dir, "absent")+string(filepath.ListSeparator)+filepath.Join(dir, "krb5.conf"))
	c, err := loadConf("")
	must(t, err)
	a, aErr := c.kdcs(t.Context(), "A.TEST")
	b, bErr := c.kdcs(t.Context(), "B.TEST")
	must(t, errors.Join(aErr, bErr))
	got := fmt.Sprintln(c.get("default_realm"), c.get("default_ccache_name"), a, b, c.ciphers("default_tkt_enctypes"), c.ciphers("default_tgs_enctypes"),
		c.realmOf("rs.dc.b.test"), c.realmOf("odd.b.test"), c.realmOf("b.org"))
	if want := "A.TEST KEYRING:persistent:%{uid} [one.a.test:88 [::1]:750] [one.b.test:89 two.b.test:88] [20 17] [18 17 23] B.TEST A.TEST \n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestBadFilesAreNamedAndNotQuoted(t *testing.T) {
	table := keytab.New()
	must(t, table.AddEntry("private", "A.TEST", "password", time.Now(), 1, anyAES[0]))
	whole, err := table.Marshal()
	must(t, err)
	dir := writeFiles(t, map[string]string{
		"krb5.conf": "[libdefaults]\ndns_lookup_kdc = no\n", "loop": "include $DIR/loop", "typo": "[libdefaults]\n\ndefault_realm A.TEST\n",
		"keytab": string(whole), "cut": string(whole[:len(whole)-9]), "empty": "", "cache": "\x05\x04\x00",
	})
	in := func(name string) string { return filepath.Join(dir, name) }
	for says, cfg := range map[string]remora.KerberosConfig{
		"include itself":                   {Krb5Conf: in("loop")},
		"typo, line 3":                     {Krb5Conf: in("typo")},
		"KRB5_CONFIG":                      {Krb5Conf: in("absent")},
		"cut is not a keytab":              {Keytab: in("cut")},
		"empty is not a keytab":            {Keytab: in("empty")},
		"cache is not a ticket cache":      {TicketCache: "FILE:" + in("cache")},
		"empty is not a ticket cache":      {TicketCache: in("empty")},
		"KCM: is not a file":               {TicketCache: "KCM:"},
		"needs a principal":                {Password: "private"},
		"no default_realm":                 {Password: "private", Principal: "user"},
		"only one of":                      {Password: "private", Keytab: in("keytab")},
		"no KDC is known for realm A.TEST": {Keytab: in("keytab")},
	} {
		if cfg.Krb5Conf == "" {
			cfg.Krb5Conf = in("krb5.conf")
		}
		if _, err := Check(t.Context(), cfg); !errors.Is(err, hbase.ErrLoginFailed) || !strings.Contains(err.Error(), says) ||
			strings.Contains(strings.ReplaceAll(err.Error(), dir, ""), "private") {
			t.Errorf("got %v, want it to say %q", err, says)
		}
	}
}

func FuzzConf(f *testing.F) {
	f.Add(companyConf)
	f.Fuzz(func(t *testing.T, text string) {
		c := &conf{values: map[string][]string{}}
		if c.parse("file", text, func(string, string) error { return nil }) != nil {
			return
		}
		if c.realmOf("a.b.test"); len(c.ciphers("default_tgs_enctypes")) > 6 {
			t.Fatalf("%q gave the ciphers %v", text, c.ciphers("default_tgs_enctypes"))
		}
	})
}
