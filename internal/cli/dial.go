package cli

import (
	"context"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/thrift"
)

// dial connects on whichever transport a configuration names.
func dial(ctx context.Context, cfg remora.Config) (*remora.Client, error) {
	cfg, err := withExtras(cfg)
	if err != nil {
		return nil, err
	}
	return thrift.ConnectConfig(ctx, cfg)
}
