package cli

import (
	"context"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/kerberos"
	"github.com/remora-hbase/remora/keystore"
	"github.com/remora-hbase/remora/snappy"
	"github.com/remora-hbase/remora/thrift"
)

// dial connects on whichever transport a configuration names, with the opt-in packages
// that it asks for.
func dial(ctx context.Context, cfg remora.Config) (_ *remora.Client, err error) {
	cfg.Kerberos.Provider, cfg.TLS.Decode, cfg.Snappy = kerberos.Provider, keystore.Decode, snappy.Codec
	if cfg.Hooks, err = exportingHooks(cfg.Hooks); err != nil {
		return nil, err
	}
	return thrift.ConnectConfig(ctx, cfg)
}
