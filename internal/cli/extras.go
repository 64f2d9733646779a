package cli

import (
	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/kerberos"
	"github.com/remora-hbase/remora/keystore"
	"github.com/remora-hbase/remora/snappy"
)

// withExtras gives a configuration the opt-in packages that it asks for.
func withExtras(cfg remora.Config) (remora.Config, error) { //nolint:unparam // an extra can fail
	cfg.Kerberos.Provider, cfg.TLS.Decode, cfg.Snappy = kerberos.Provider, keystore.Decode, snappy.Codec
	return cfg, nil
}
