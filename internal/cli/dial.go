package cli

import (
	"context"

	"github.com/remora-hbase/remora"
)

// dial connects on whichever transport a configuration names.
func dial(ctx context.Context, cfg remora.Config) (*remora.Client, error) {
	cfg, err := withExtras(cfg)
	if err != nil {
		return nil, err
	}
	return remora.ConnectConfig(ctx, cfg)
}
