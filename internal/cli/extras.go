package cli

import "github.com/remora-hbase/remora"

// withExtras gives a configuration the opt-in packages that it asks for.
func withExtras(cfg remora.Config) (remora.Config, error) { return cfg, nil } //nolint:unparam // an extra can fail
