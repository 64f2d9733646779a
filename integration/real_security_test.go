//go:build realhbase

package integration

import (
	"context"
	"errors"
	"testing"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/realhbase"
	"github.com/remora-hbase/remora/kerberos"
)

// Package secure has the other mismatches.
func TestSecureClientsRefuseAPlainCluster(t *testing.T) {
	name := createTable(t)
	kdc, err := realhbase.StartKDC(t.Context(), t.TempDir(), realhbase.Realm)
	must(t, err)
	defer kdc.Kill()
	must(t, errors.Join(kdc.AddUser(t.Context(), "user"), kdc.AddUser(t.Context(), "hbase/localhost")))
	write := func(change option) error {
		cfg, err := remora.ParseConfig(clusterURL() + "?timeout=2m")
		must(t, err)
		change(&cfg)
		client, err := remora.ConnectConfig(t.Context(), cfg)
		if err != nil {
			return err
		}
		defer client.Close()
		return client.Table(name).Put(t.Context(), "r", values("d:q=1"))
	}
	login := remora.KerberosConfig{Provider: kerberos.Provider, Krb5Conf: kdc.Conf, Keytab: kdc.Keytab("user")}
	for kind, change := range map[error]option{
		hbase.ErrProtection: func(cfg *remora.Config) { cfg.Kerberos = login },
		hbase.ErrTLS:        func(cfg *remora.Config) { cfg.TLS.Enabled = true },
	} {
		err := write(change)
		if wantErr(t, err, kind); errors.Is(err, context.DeadlineExceeded) || details(t, err).Attempts > 4 {
			t.Errorf("got %v, want it at once", err)
		}
	}
	login.AllowSimple = true
	must(t, write(func(cfg *remora.Config) { cfg.Kerberos = login }))
}
