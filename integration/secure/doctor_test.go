//go:build realhbase

package secure

import (
	"strings"
	"testing"

	"github.com/remora-hbase/remora/internal/cli"
)

func TestDoctorNamesEachFaultOfSecurity(t *testing.T) {
	user := newUser(t)
	cases := map[string][]string{
		"":                               {"ok   kerberos", "ok   login", "ok   read"},
		"?kerberos=false":                {"fail login", "requires a Kerberos login", "Run kinit"},
		"?server_principal=nobody/_HOST": {"ok   kerberos", "fail login", "nobody/localhost"},
		"?principal=ghost":               {"fail kerberos", "ghost"},
		"?principal=" + user + "&keytab=" + cluster.KDC.Keytab(user): {"ok   login", "ok   region server", "fail read", "grant 'USER', 'R', 'shared'"},
	}
	if cluster.PKI != nil {
		cases["?tls=false"] = []string{"fail login", "TLS", "set tls as the servers have it"}
		cases["?tls=false&kerberos=false"] = cases["?tls=false"]
	}
	for query, says := range cases {
		var out strings.Builder
		status := cli.Run(t.Context(), []string{"doctor", shared, "--site", cluster.ConfDir(), "--url", cluster.URL() + query, "--timeout", "1m"}, &out, &out)
		for _, part := range says {
			if !strings.Contains(out.String(), part) || status != min(len(query), 1) {
				t.Errorf("with %q: exit %d, and want %q in:\n%s", query, status, part, &out)
			}
		}
	}
}
