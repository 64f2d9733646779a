package gateway

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/remora-hbase/remora/hbase"
)

// setEnabled fails if the table is already as wanted, as the stock server does.
func (s *session) setEnabled(table string, enabled bool) error {
	ctx, cancel := s.client.Transport().WithDeadline(s.life)
	defer cancel()
	switch now, err := s.admin.IsEnabled(ctx, table); {
	case errors.Is(err, errors.ErrUnsupported):
	case err != nil:
		return err
	case now && enabled:
		return exception("TableNotDisabledException", "table %s is already enabled", table)
	case !now && !enabled:
		return exception("TableNotEnabledException", "table %s is already disabled", table)
	}
	return s.client.Transport().SetEnabled(ctx, table, enabled)
}

// compact starts a compaction and does not wait for it, as a client expects.
func (s *session) compact(table string, major bool) error {
	if strings.Contains(table, ",") {
		return exception("DoNotRetryIOException", "the gateway compacts whole tables, and %.200q names a region", table)
	}
	if enabled, err := s.admin.IsEnabled(s.life, table); err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return err
	} else if err == nil && !enabled {
		return exception("TableNotEnabledException", "table %s is disabled", table)
	}
	type compaction struct {
		table string
		major bool
	}
	if _, running := s.compacting.LoadOrStore(compaction{table, major}, true); !running {
		g := s.Server
		g.work.Go(func() {
			defer g.compacting.Delete(compaction{table, major})
			ctx, cancel := context.WithTimeout(g.life, 24*time.Hour)
			defer cancel()
			if err := g.client.Transport().Compact(ctx, table, major); err != nil {
				g.cfg.Logger.Warn("a compaction did not finish", "table", table, "cause", err)
			}
		})
	}
	return nil
}

// regions returns none for a missing table, as the stock server does.
func (s *session) regions(table string) ([]hbase.Region, error) {
	regions, err := s.admin.Regions(s.life, table)
	if errors.Is(err, hbase.ErrTableNotFound) {
		return nil, nil
	}
	return regions, err
}
