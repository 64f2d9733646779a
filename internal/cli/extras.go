package cli

import (
	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/kerberos"
	"github.com/remora-hbase/remora/keystore"
	"github.com/remora-hbase/remora/snappy"
)

// withExtras gives a configuration the opt-in packages that it asks for.
func withExtras(cfg remora.Config) (_ remora.Config, err error) {
	cfg.Kerberos.Provider, cfg.TLS.Decode, cfg.Snappy = kerberos.Provider, keystore.Decode, snappy.Codec
	cfg.Hooks, err = exportingHooks(cfg.Hooks)
	return cfg, err
}
