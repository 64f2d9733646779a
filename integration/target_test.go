package integration

import (
	"testing"

	"github.com/remora-hbase/remora"
)

// connectTarget connects on the transport under test.
func connectTarget(t testing.TB, cfg remora.Config) (*remora.Client, error) {
	return remora.ConnectConfig(t.Context(), cfg)
}
