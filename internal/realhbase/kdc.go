//go:build unix

package realhbase

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// The names in a KDC.
const (
	Realm = "REMORA.TEST"
	// TrustedRealm is one whose users the servers accept, if a test sets up the trust.
	TrustedRealm = "STAFF.TEST"
	// ServerPrincipal is every HBase server's.
	ServerPrincipal = "hbase/localhost@" + Realm
	// Superuser may do anything, and may act for any user. The cluster's site file
	// logs in as it.
	Superuser = "admin"
)

// A KDC is MIT Kerberos, serving one realm from a folder of its own.
type KDC struct {
	*Daemon
	// Conf is the realm's krb5.conf, and Realm its name.
	Conf, Realm string

	dir string
}

// StartKDC makes a realm in an empty folder, and serves it until Kill.
func StartKDC(ctx context.Context, dir, realm string) (*KDC, error) {
	ports, err := freePorts(1)
	if err != nil {
		return nil, err
	}
	program, err := kerberosTool("krb5kdc")
	if err != nil {
		return nil, err
	}
	k := &KDC{Conf: filepath.Join(dir, "krb5.conf"), Realm: realm, dir: dir}
	profile := filepath.Join(dir, "kdc.conf")
	k.Daemon = &Daemon{
		Name: "kdc", Host: loopback, Port: ports[0], readyLine: "commencing operation", log: filepath.Join(dir, "kdc.log"),
		program: program, args: []string{"-n"}, env: []string{"KRB5_CONFIG=" + k.Conf, "KRB5_KDC_PROFILE=" + profile},
	}
	fill := strings.NewReplacer("$REALM", realm, "$ADDR", k.Addr(), "$DIR", dir).Replace
	for name, text := range map[string]string{k.Conf: krb5Conf, profile: kdcConf} {
		if err := os.WriteFile(name, []byte(fill(text)), 0o600); err != nil {
			return nil, err
		}
	}
	if err := k.Run(ctx, "", "kdb5_util", "create", "-s", "-P", "master key"); err != nil {
		return nil, err
	}
	if err := k.Restart(ctx); err != nil {
		k.Kill()
		return nil, err
	}
	return k, nil
}

const krb5Conf = `[libdefaults]
  default_realm = $REALM
  udp_preference_limit = 1
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
  rdns = false

[realms]
  $REALM = {
    kdc = $ADDR
  }
`

const kdcConf = `[kdcdefaults]
  kdc_listen = $ADDR
  kdc_tcp_listen = $ADDR

[realms]
  $REALM = {
    database_name = $DIR/principal
    key_stash_file = $DIR/stash
    max_renewable_life = 7d
    supported_enctypes = aes256-cts aes128-cts aes256-sha2 aes128-sha2
    default_principal_flags = +preauth
  }

[logging]
  kdc = STDERR
`

// Run runs a program of MIT Kerberos on this realm, such as kinit.
func (k *KDC) Run(ctx context.Context, input, tool string, args ...string) error {
	program, err := kerberosTool(tool)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stdin = append(os.Environ(), k.env...), strings.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w\n%s", tool, strings.Join(args, " "), err, out)
	}
	return nil
}

// Admin runs one command of kadmin, such as addprinc.
func (k *KDC) Admin(ctx context.Context, command ...string) error {
	return k.Run(ctx, "", "kadmin.local", command...)
}

// AddUser adds a principal with a password, and writes its keytab. The options are
// those of addprinc, such as -maxlife.
func (k *KDC) AddUser(ctx context.Context, name string, options ...string) error {
	if err := k.Admin(ctx, append(append([]string{"addprinc", "-pw", Password(name)}, options...), name)...); err != nil {
		return err
	}
	return k.Admin(ctx, "ktadd", "-norandkey", "-k", k.Keytab(name), name)
}

// Password returns the password that AddUser gives a principal.
func Password(name string) string { return "secret-of-" + name }

// Keytab returns the file that AddUser writes for a principal.
func (k *KDC) Keytab(name string) string {
	return filepath.Join(k.dir, strings.ReplaceAll(name, "/", "_")+".keytab")
}

// kerberosTool looks also where Debian and Homebrew keep the servers' programs.
func kerberosTool(name string) (string, error) {
	for _, dir := range []string{"/opt/homebrew/opt/krb5/bin", "/opt/homebrew/opt/krb5/sbin", "", "/usr/sbin"} {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is missing: a secure cluster needs MIT Kerberos (Debian: apt-get install krb5-kdc krb5-admin-server krb5-user)", name)
}

// planKerberos starts the cluster's KDC, and returns the settings for servers and clients.
func (c *Cluster) planKerberos(ctx context.Context) (_ map[string]string, err error) {
	dir := filepath.Join(c.Dir, "kdc")
	if err := os.Mkdir(dir, 0o750); err != nil {
		return nil, err
	}
	if c.KDC, err = StartKDC(ctx, dir, Realm); err != nil {
		return nil, err
	}
	const server, acl = "hbase/localhost", "org.apache.hadoop.hbase.security.access.AccessController"
	for _, name := range []string{server, Superuser} {
		if err := c.KDC.AddUser(ctx, name); err != nil {
			return nil, err
		}
	}
	protection := "privacy,integrity,authentication"
	if !c.AtLeast("1.4") { // which takes only one
		protection = "privacy"
	}
	return map[string]string{
		"hadoop.security.authentication":        "kerberos",
		"hadoop.security.auth_to_local":         "RULE:[1:$1@$0](.*@" + TrustedRealm + ")s/@.*// DEFAULT",
		"hbase.security.authentication":         "kerberos",
		"hbase.rpc.protection":                  protection,
		"hbase.master.kerberos.principal":       "hbase/_HOST@" + Realm,
		"hbase.master.keytab.file":              c.KDC.Keytab(server),
		"hbase.regionserver.kerberos.principal": "hbase/_HOST@" + Realm,
		"hbase.regionserver.keytab.file":        c.KDC.Keytab(server),
		"hbase.client.keytab.principal":         Superuser + "@" + Realm,
		"hbase.client.keytab.file":              c.KDC.Keytab(Superuser),
		"remora.krb5_conf":                      c.KDC.Conf,

		"hbase.security.authorization":           "true",
		"hadoop.security.authorization":          "true", // without which anyone can act for anyone
		"hbase.superuser":                        Superuser,
		"hbase.coprocessor.master.classes":       acl,
		"hbase.coprocessor.region.classes":       acl,
		"hbase.coprocessor.regionserver.classes": acl,

		"hadoop.proxyuser." + Superuser + ".hosts": "*",
		"hadoop.proxyuser." + Superuser + ".users": "*",
	}, nil
}

// Grant gives a user rights on a table, as letters of RWXCA. It returns once the
// master has stored them, which is a moment before the servers apply them.
func (c *Cluster) Grant(table, user, rights string) error { return c.do("grant", table, user, rights) }
