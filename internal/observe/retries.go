package observe

import (
	"context"
	"log/slog"
	"sync/atomic"

	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/telemetry"
)

// Retries counts those of one transport.
type Retries struct{ n atomic.Int64 }

// Count returns how many there have been.
func (r *Retries) Count() int64 { return r.n.Load() }

// Observer returns a retry.Policy's Observe, which counts each retry, logs it and gives it
// to its hook. The log can be nil.
func (r *Retries) Observer(hooks telemetry.Hooks, log *slog.Logger) func(context.Context, int, error) {
	return func(ctx context.Context, attempt int, cause error) {
		r.n.Add(1)
		if hooks.Retry != nil {
			hooks.Retry(ctx, telemetry.Retry{Attempt: attempt, Server: retry.AsOpError(cause).Server, Err: cause})
		}
		if log != nil && log.Enabled(ctx, slog.LevelDebug) {
			log.DebugContext(ctx, "trying again", "attempt", attempt, "server", retry.AsOpError(cause).Server, "cause", telemetry.ErrorType(cause))
		}
	}
}
