//go:build realhbase

package secure

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/cli"
	"github.com/remora-hbase/remora/internal/realhbase"
	"github.com/remora-hbase/remora/kerberos"
	"github.com/remora-hbase/remora/remoratest"
)

func protectedBy(level remora.Protection) option {
	return func(cfg *remora.Config) { cfg.Kerberos.Protection = []remora.Protection{level} }
}

var levels = []remora.Protection{remora.Authentication, remora.Integrity, remora.Privacy}

// K1.
func TestEachCredentialAtEachProtection(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	cache := filepath.Join(t.TempDir(), "cache")
	kinit(t, realhbase.Superuser, cache)
	for name, credentials := range map[string]option{
		"keytab": withKeytab(realhbase.Superuser), "ticket cache": withCache(cache),
		"password": withPassword(realhbase.Superuser, realhbase.Password(realhbase.Superuser)),
	} {
		for _, level := range levels {
			t.Run(name+"/"+level.String(), func(t *testing.T) { exercise(t, connect(t, credentials, protectedBy(level))) })
		}
	}
	t.Run("compressed", func(t *testing.T) {
		exercise(t, connect(t, func(cfg *remora.Config) { cfg.Compression = remora.Gzip }))
	})
	if cluster.AtLeast("2.4") {
		t.Run("registry", func(t *testing.T) {
			exercise(t, connect(t, func(cfg *remora.Config) { cfg.ZooKeeper, cfg.Registry = nil, []string{cluster.Master.Addr()} }))
		})
	}
	if verdict := "yes"; !t.Failed() {
		if !cluster.AtLeast("1.4") {
			verdict = "privacy" // the one level of that cluster, which a client that asks for less accepts
		}
		t.Log("feature: Kerberos, at each protection:", verdict)
	}
}

// withConf adds lines to the realm's [libdefaults].
func withConf(t *testing.T, lines string) option {
	t.Helper()
	file := filepath.Join(t.TempDir(), "krb5.conf")
	must(t, os.WriteFile(file, []byte("[libdefaults]\n"+lines+"\ninclude "+cluster.KDC.Conf), 0o600))
	return func(cfg *remora.Config) { cfg.Kerberos.Krb5Conf = file }
}

func TestEachCipher(t *testing.T) {
	ciphers := []string{"aes128-cts-hmac-sha1-96", "aes256-cts-hmac-sha1-96"}
	if cluster.AtLeast("1.4") { // which runs on a JDK that has these
		ciphers = append(ciphers, "aes128-cts-hmac-sha256-128", "aes256-cts-hmac-sha384-192")
	}
	password := withPassword(realhbase.Superuser, realhbase.Password(realhbase.Superuser))
	for _, cipher := range ciphers {
		only := withConf(t, "permitted_enctypes = "+cipher)
		for _, options := range [][]option{{only, protectedBy(remora.Integrity), password}, {only, protectedBy(remora.Privacy)}} {
			if err := roundTrip(t.Context(), connect(t, options...), cipher, bytes.Repeat([]byte("v"), 100_000)); err != nil {
				t.Errorf("%s: %v", cipher, err)
			}
		}
	}
}

func TestACLsApplyToTheUserAndToAProxy(t *testing.T) {
	user := newUser(t)
	own, proxy := connect(t, withKeytab(user)), connect(t, func(cfg *remora.Config) { cfg.Kerberos.ProxyUser = user })
	for _, client := range []*remora.Client{own, proxy} {
		refused(t, roundTrip(t.Context(), client, "r", nil), hbase.ErrAccessDenied, user, "grant")
		refused(t, admin.New(client).DisableTable(t.Context(), shared), hbase.ErrAccessDenied, user)
	}
	grant(t, user, own)
	must(t, roundTrip(t.Context(), proxy, "r", nil))

	// Learning the release needs no rights.
	_, err := own.Table(shared).CheckAndMutate(t.Context(), hbase.IfAbsent("d:n"), hbase.NewIncrement(user).Add("d:n", 1))
	if err != nil && (cluster.AtLeast("2.4") || !errors.Is(err, errors.ErrUnsupported)) {
		t.Error(err)
	}
	refused(t, firstError(t, withKeytab(user), func(cfg *remora.Config) { cfg.Kerberos.ProxyUser = realhbase.Superuser }),
		hbase.ErrAccessDenied, "hadoop.proxyuser")
}

// A recorder keeps a client's sockets, and what it logs.
type recorder struct {
	mu    sync.Mutex
	conns []net.Conn
	log   bytes.Buffer
}

func (r *recorder) Write(b []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(b)
}

func (r *recorder) apply(cfg *remora.Config) {
	cfg.Logger = slog.New(slog.NewTextHandler(r, &slog.HandlerOptions{Level: slog.LevelDebug}))
	cfg.Dial = func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, addr)
		r.mu.Lock()
		defer r.mu.Unlock()
		if err == nil {
			r.conns = append(r.conns, conn)
		}
		return conn, err
	}
}

// cut closes every socket, so that the next calls must log in again.
func (r *recorder) cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.conns {
		conn.Close()
	}
	r.conns = nil
}

// readAnew cuts, and then reads. A write could meet a socket that the client has not yet seen
// close, and so have an unknown outcome.
func (r *recorder) readAnew(t *testing.T, client *remora.Client) error {
	r.cut()
	_, err := client.Table(shared).Exists(t.Context(), "r")
	return err
}

func (r *recorder) logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String()
}

// K1. Tickets live for six seconds, and each client's sockets are cut twice a second.
func TestTicketsExpireUnderLoad(t *testing.T) {
	const life = 6 * time.Second
	user, dir := newUser(t, "-maxlife", "6 seconds"), t.TempDir()
	grant(t, user, connect(t, withKeytab(user)))
	renewable, replaced, lapsing := filepath.Join(dir, "renewable"), filepath.Join(dir, "replaced"), filepath.Join(dir, "lapsing")
	kinit(t, user, renewable, "-r", "1h")
	kinit(t, user, replaced, "-l", "5s")
	kinit(t, user, lapsing, "-l", "5s")
	var lapsed recorder
	lapsedClient := connect(t, withCache(lapsing), lapsed.apply)

	var (
		callers   sync.WaitGroup
		recorders []*recorder
	)
	end := time.Now().Add(life * 9 / 4)
	for i, credentials := range []option{withKeytab(user), withPassword(user, realhbase.Password(user)), withCache(renewable), withCache(replaced)} {
		r := new(recorder)
		client := connect(t, credentials, r.apply)
		recorders = append(recorders, r)
		for caller := range 4 {
			callers.Go(func() {
				for n := 0; time.Now().Before(end); n++ {
					if err := roundTrip(t.Context(), client, fmt.Sprint("private", i, caller), []byte("private")); err != nil {
						t.Errorf("client %d, call %d: %v", i, n, err)
						return
					}
					time.Sleep(10 * time.Millisecond)
				}
			})
		}
	}
	for ; time.Now().Before(end); time.Sleep(500 * time.Millisecond) {
		kinit(t, user, replaced, "-l", "5s")
		for _, r := range recorders {
			r.cut()
		}
	}
	callers.Wait()
	for i, r := range recorders {
		if log := r.logged(); strings.Count(log, "logged in to Kerberos") < 3 || strings.Contains(log, "secret-of") || strings.Contains(log, "private") {
			t.Errorf("client %d logged too few logins, or a password, key or value:\n%.3000s", i, log)
		}
	}

	// A ticket that nobody renews fails the next login, until kinit is run again.
	refused(t, lapsed.readAnew(t, lapsedClient), kerberos.ErrExpired, "kinit", lapsing)
	if log := lapsed.logged(); !strings.Contains(log, "cannot be renewed") {
		t.Errorf("there was no warning in:\n%s", log)
	}
	kinit(t, user, lapsing)
	pause()
	must(t, roundTrip(t.Context(), lapsedClient, "r", nil))
}

func TestTicketsOutlastTheKDC(t *testing.T) {
	var r recorder
	client := connect(t, r.apply)
	cluster.KDC.Kill()
	r.cut()
	err := roundTrip(t.Context(), client, "r", nil)
	unreached := firstError(t, func(cfg *remora.Config) { cfg.Attempts = 2 })
	must(t, errors.Join(err, cluster.KDC.Restart(t.Context())))
	if unreached == nil || !strings.Contains(unreached.Error(), "no KDC of realm "+realhbase.Realm) || !strings.Contains(unreached.Error(), cluster.KDC.Addr()) {
		t.Errorf("with no KDC, a new client got %v", unreached)
	}
}

// K1.
func TestKerberosMismatchesFailAtOnce(t *testing.T) {
	user, dir := newUser(t), t.TempDir()
	must(t, cluster.KDC.AddUser(t.Context(), "other/localhost"))
	outdated := newUser(t)
	must(t, cluster.KDC.Admin(t.Context(), "cpw", "-randkey", outdated))
	cache := filepath.Join(dir, "cache")
	kinit(t, user, cache)
	server := func(name string) option {
		return func(cfg *remora.Config) { cfg.Kerberos.RegionServerPrincipal = name }
	}
	for name, c := range map[string]struct {
		option option
		kind   error
		says   []string
	}{
		"plain client":    {func(cfg *remora.Config) { cfg.Kerberos = remora.KerberosConfig{} }, hbase.ErrLoginRequired, []string{"kerberos=true"}},
		"no provider":     {func(cfg *remora.Config) { cfg.Kerberos.Provider = nil }, errors.ErrUnsupported, []string{"remora/kerberos"}},
		"unknown server":  {server("nobody/_HOST"), hbase.ErrLoginFailed, []string{"nobody/localhost@" + realhbase.Realm, "server_principal"}},
		"another server":  {server("other/_HOST"), hbase.ErrLoginFailed, []string{"other/localhost", "server_principal"}},
		"another realm":   {server("hbase/_HOST@ELSEWHERE"), hbase.ErrLoginFailed, []string{"no trust", "ELSEWHERE"}},
		"unknown client":  {withPassword("nobody", "secret-of-nobody"), hbase.ErrLoginFailed, []string{"does not know the client nobody@"}},
		"wrong password":  {withPassword(user, "secret-of-another"), hbase.ErrLoginFailed, []string{"does not accept the password"}},
		"outdated keytab": {withKeytab(outdated), hbase.ErrLoginFailed, []string{"out of date", cluster.KDC.Keytab(outdated)}},
		"missing keytab":  {withKeytab("nobody"), hbase.ErrLoginFailed, []string{"nobody.keytab"}},
		"not in keytab":   {func(cfg *remora.Config) { cfg.Kerberos.Principal = user }, hbase.ErrLoginFailed, []string{"only for admin@"}},
		"missing ticket":  {withCache(filepath.Join(dir, "none")), hbase.ErrLoginFailed, []string{"run kinit"}},
		"another's ticket": {func(cfg *remora.Config) { cfg.Kerberos.Keytab, cfg.Kerberos.TicketCache = "", cache },
			hbase.ErrLoginFailed, []string{"is for " + user}},
	} {
		t.Run(name, func(t *testing.T) { refused(t, firstError(t, c.option), c.kind, c.says...) })
	}

	// A bubble's clock says that it is the year 2000.
	for _, credentials := range []remora.KerberosConfig{{Keytab: cluster.KDC.Keytab(user)}, {TicketCache: cache}} {
		synctest.Test(t, func(t *testing.T) {
			refused(t, firstError(t, func(cfg *remora.Config) {
				credentials.Provider, credentials.Krb5Conf = kerberos.Provider, cluster.KDC.Conf
				cfg.Kerberos = credentials
			}), kerberos.ErrClockSkew, "2000-01-01", "clock")
		})
	}
}

func TestWeakerProtectionIsRefused(t *testing.T) {
	if !cluster.AtLeast("2.4") {
		t.Skip("a standby master that answers needs HBase 2.4")
	}
	weak, err := cluster.StartStandby(t.Context(), "-Dhbase.rpc.protection=authentication")
	must(t, err)
	defer weak.Kill()
	refused(t, firstError(t, protectedBy(remora.Integrity), func(cfg *remora.Config) { cfg.ZooKeeper, cfg.Registry = nil, []string{weak.Addr()} }),
		hbase.ErrProtection, "requires integrity", "offers [authentication]", "hbase.rpc.protection")
}

// The embedded cluster has no Kerberos. The conformance suite's TestSecureClientsRefuseAPlainCluster
// has the real one's answer.
func TestSimpleIsOnlyOnRequest(t *testing.T) {
	plain := remoratest.Start(t, remoratest.Config{})
	plain.CreateTable(shared, "d")
	there := func(cfg *remora.Config) { cfg.ZooKeeper, cfg.TLS = []string{plain.Addr()}, remora.TLSConfig{} }
	refused(t, firstError(t, there), hbase.ErrProtection, "kerberos=false")
	must(t, firstError(t, there, func(cfg *remora.Config) { cfg.Kerberos.AllowSimple = true }))
}

func TestCommandReadsTheSiteFile(t *testing.T) {
	t.Setenv("HBASE_CONF_DIR", cluster.ConfDir())
	t.Setenv("REMORA_CONNECT_TIMEOUT", "1m")
	run := func(line string) (int, string) {
		var out bytes.Buffer
		return cli.Run(t.Context(), strings.Fields(line), &out, &out), out.String()
	}
	for _, step := range [][2]string{{"put shared typed d:q=1", ""}, {"get shared typed --format csv", "key,column,value\ntyped,d:q,1\n"}} {
		if status, out := run(step[0]); status != 0 || out != step[1] {
			t.Errorf("remora %s: exit %d, and %q", step[0], status, out)
		}
	}
	user := newUser(t)
	t.Setenv("REMORA_PRINCIPAL", user)
	t.Setenv("REMORA_KERBEROS_PASSWORD", realhbase.Password(user))
	if status, out := run("get shared typed"); status == 0 || !strings.Contains(out, user) || strings.Contains(out, "secret-of") {
		t.Errorf("as %s: exit %d, and %q", user, status, out)
	}
}
