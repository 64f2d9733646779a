package driver

import "github.com/remora-hbase/remora/telemetry"

// An Inspector is a Transport that can describe its state.
type Inspector interface {
	State() telemetry.State
}
