//go:build realhbase

package secure

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/realhbase"
	"github.com/remora-hbase/remora/kerberos"
	"github.com/remora-hbase/remora/keystore"
)

var release = flag.String("release", realhbase.Version, "the HBase release to test: "+strings.Join(realhbase.Releases, ", "))

// cluster requires Kerberos and enforces ACLs. If its release has TLS, it requires mutual TLS too.
var cluster *realhbase.Cluster

// shared is a table that the superuser has made.
const shared = "shared"

func TestMain(m *testing.M) {
	flag.Parse()
	var err error
	cluster, err = realhbase.Start(context.Background(), realhbase.Options{
		Release: *release, Kerberos: true, TLS: (&realhbase.Cluster{Release: *release}).HasTLS(), OneServer: true,
	})
	if err == nil {
		defer cluster.Stop()
		err = createShared()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1) //nolint:gocritic // the cluster's processes end with this one
	}
	m.Run()
}

func createShared() error {
	client, err := dial(context.Background())
	if err != nil {
		return err
	}
	defer client.Close()
	return admin.New(client).CreateTable(context.Background(), hbase.TableSchema{Name: shared, Families: []hbase.Family{{Name: "d"}}}, "m")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type option = func(*remora.Config)

// dial connects as the cluster's site file says, which is as the superuser.
func dial(ctx context.Context, options ...option) (*remora.Client, error) {
	cfg, err := remora.LoadConfig(cluster.ConfDir(), "?timeout=2m&rpc_timeout=1m&connect_timeout=1m")
	if err != nil {
		return nil, err
	}
	cfg.Kerberos.Provider, cfg.TLS.Decode = kerberos.Provider, keystore.Decode
	for _, apply := range options {
		apply(&cfg)
	}
	return remora.ConnectConfig(ctx, cfg)
}

func connect(t *testing.T, options ...option) *remora.Client {
	t.Helper()
	client, err := dial(t.Context(), options...)
	must(t, err)
	t.Cleanup(client.Close)
	return client
}

var names atomic.Int32

// newUser adds a principal that has no rights. The options are those of kadmin's addprinc.
func newUser(t *testing.T, options ...string) string {
	t.Helper()
	name := fmt.Sprint("user", names.Add(1))
	must(t, cluster.KDC.AddUser(t.Context(), name, options...))
	return name
}

func withKeytab(user string) option {
	return func(cfg *remora.Config) { cfg.Kerberos.Principal, cfg.Kerberos.Keytab = user, cluster.KDC.Keytab(user) }
}

func withCache(file string) option {
	return func(cfg *remora.Config) {
		cfg.Kerberos.Principal, cfg.Kerberos.Keytab, cfg.Kerberos.TicketCache = "", "", file
	}
}

func withPassword(user, password string) option {
	return func(cfg *remora.Config) {
		cfg.Kerberos.Principal, cfg.Kerberos.Keytab, cfg.Kerberos.Password = user, "", remora.Secret(password)
	}
}

func kinit(t *testing.T, user, file string, options ...string) {
	t.Helper()
	must(t, cluster.KDC.Run(t.Context(), "", "kinit", append(options, "-c", file, "-k", "-t", cluster.KDC.Keytab(user), user)...))
}

// roundTrip writes a row of the shared table, and reads it back.
func roundTrip(ctx context.Context, client *remora.Client, key string, value []byte) error {
	table := client.Table(shared)
	if err := table.Put(ctx, key, hbase.Values{"d:v": value}); err != nil {
		return err
	}
	row, err := table.Get(ctx, key)
	if got, _ := row.Value("d:v"); err == nil && !bytes.Equal(got, value) {
		return fmt.Errorf("row %s came back changed", key)
	}
	return err
}

// exercise uses each kind of connection, with messages of many sizes, alone and merged.
func exercise(t *testing.T, client *remora.Client) {
	t.Helper()
	prefix := fmt.Sprint("row", names.Add(1), "/")
	errs := make([]error, 48)
	var callers sync.WaitGroup
	for i := range errs {
		callers.Go(func() {
			errs[i] = roundTrip(t.Context(), client, fmt.Sprint(prefix, i), bytes.Repeat([]byte{byte(i)}, i))
		})
	}
	callers.Wait()
	must(t, errors.Join(append(errs, roundTrip(t.Context(), client, prefix+"large", bytes.Repeat([]byte("large"), 100_000)))...))
	rows := 0
	for _, err := range client.Table(shared).Scan(t.Context(), hbase.Scan{Prefix: prefix}) {
		must(t, err)
		rows++
	}
	exists, err := admin.New(client).TableExists(t.Context(), shared)
	if must(t, errors.Join(err, admin.New(client).Flush(t.Context(), shared))); rows != len(errs)+1 || !exists {
		t.Errorf("the scan gave %d rows, and the table exists: %t", rows, exists)
	}
}

// firstError returns the failure of connecting or else of a first write.
func firstError(t *testing.T, options ...option) error {
	t.Helper()
	client, err := dial(t.Context(), options...)
	if err != nil {
		return err
	}
	defer client.Close()
	return roundTrip(t.Context(), client, "first", nil)
}

// refused checks that an error came without waiting for any deadline, is of a kind, leaves
// no doubt about a write, gives its advice, and gives away no password.
func refused(t *testing.T, err, kind error, says ...string) {
	t.Helper()
	t.Log(err)
	e, _ := errors.AsType[*hbase.OpError](err)
	if !errors.Is(err, kind) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, hbase.ErrOutcomeUnknown) || e != nil && e.Attempts > 4 {
		t.Fatalf("got %v, want %q at once", err, kind)
	}
	for _, text := range says {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want it to say %q", err, text)
		}
	}
	if strings.Contains(err.Error(), "secret-of") {
		t.Errorf("a password is in %v", err)
	}
}

// grant gives a user rights on the shared table, and waits until a client of theirs has them.
func grant(t *testing.T, user string, client *remora.Client) {
	t.Helper()
	must(t, cluster.Grant(shared, user, "RWC"))
	await(t, func() bool { return roundTrip(t.Context(), client, "granted", nil) == nil })
}

// pause outlasts the time for which a client remembers a KDC's refusal.
func pause() { time.Sleep(300 * time.Millisecond) }

func await(t *testing.T, done func() bool) {
	t.Helper()
	for end := time.Now().Add(time.Minute); !done(); pause() {
		if time.Now().After(end) {
			t.Fatal("it did not happen within a minute")
		}
	}
}
