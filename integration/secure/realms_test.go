//go:build realhbase

package secure

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/realhbase"
)

// The users are in one realm and the cluster in another, as with Active Directory. The first
// KDC that is listed is down.
func TestUserOfATrustedRealm(t *testing.T) {
	staff, err := realhbase.StartKDC(t.Context(), t.TempDir(), realhbase.TrustedRealm)
	must(t, err)
	defer staff.Kill()
	const trust = "krbtgt/" + realhbase.Realm + "@" + realhbase.TrustedRealm
	must(t, errors.Join(staff.AddUser(t.Context(), "visitor"), staff.AddUser(t.Context(), trust), cluster.KDC.AddUser(t.Context(), trust)))
	conf := "[realms]\n" + realhbase.TrustedRealm + " = {\nkdc = 127.0.0.1:1\n}\ninclude " + staff.Conf + "\ninclude " + cluster.KDC.Conf
	client := connect(t, func(cfg *remora.Config) {
		cfg.Kerberos.Principal, cfg.Kerberos.Keytab, cfg.Kerberos.Krb5Conf = "", staff.Keytab("visitor"), write(t, []byte(conf))
	})
	refused(t, roundTrip(t.Context(), client, "r", nil), hbase.ErrAccessDenied, "visitor@"+realhbase.TrustedRealm)
}

// A keytab is replaced, as when its key is rotated, and a wrong key is not offered twice.
func TestKeytabIsReadAgain(t *testing.T) {
	user := newUser(t, "-maxlife", "3 seconds")
	var r recorder
	client := connect(t, withKeytab(user), r.apply)
	must(t, cluster.KDC.Admin(t.Context(), "cpw", "-randkey", user))
	read := func() error { return r.readAnew(t, client) }
	await(t, func() bool { return errors.Is(read(), hbase.ErrLoginFailed) })
	for range 3 {
		pause()
		refused(t, read(), hbase.ErrLoginFailed, "out of date")
	}
	log, err := cluster.KDC.Log()
	must(t, err)
	wrong := 0
	for line := range strings.Lines(string(log)) {
		if strings.Contains(line, "PREAUTH_FAILED: "+user+"@") {
			wrong++
		}
	}
	if wrong != 1 {
		t.Errorf("the KDC was offered the wrong key %d times", wrong)
	}
	must(t, errors.Join(os.Remove(cluster.KDC.Keytab(user)), cluster.KDC.Admin(t.Context(), "ktadd", "-k", cluster.KDC.Keytab(user), user)))
	await(t, func() bool { return errors.Is(read(), hbase.ErrAccessDenied) })
}
