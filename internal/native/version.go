package native

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
)

// A version is an HBase release.
type version struct {
	major, minor int
	text         string
}

// A feature is something that servers before a release would ignore in silence.
// Those that they refuse need no entry.
type feature struct {
	what         string
	major, minor int
}

var (
	conditionTimeRange = feature{"a condition's TimeRange", 2, 0}
	conditionFilter    = feature{"a condition's Filter", 2, 4}
	conditionalCounter = feature{"a conditional increment or append", 2, 4}
	appendTimeRange    = feature{"an append's TimeRange", 2, 0}
	tableStates        = feature{"asking for a table's state", 2, 0}
	procedures         = feature{"waiting for this change", 2, 0}
)

// needs returns the newest feature that a write uses.
func needs(c *hbase.Condition, ms []*hbase.Mutation) (feature, bool) {
	switch {
	case c != nil && c.Filter != nil:
		return conditionFilter, true
	case c != nil && slices.ContainsFunc(ms, func(m *hbase.Mutation) bool { return m != nil && m.Kind.Accumulates() }):
		return conditionalCounter, true
	case c != nil && c.TimeRange != hbase.TimeRange{}:
		return conditionTimeRange, true
	}
	return appendTimeRange, slices.ContainsFunc(ms, func(m *hbase.Mutation) bool {
		return m != nil && m.Kind == hbase.KindAppend && m.TimeRange != hbase.TimeRange{}
	})
}

// require fails if the cluster lacks a feature. The handshake does not show a
// server's version, so the master is asked for its own, once.
func (t *Transport) require(ctx context.Context, f feature) error {
	v := t.version.Load()
	if v == nil {
		status, err := t.clusterStatus(ctx, pb.Option_HBASE_VERSION)
		if err != nil {
			return err
		}
		v = &version{text: status.GetHbaseVersion().GetVersion()}
		_, _ = fmt.Sscanf(v.text, "%d.%d", &v.major, &v.minor) // an unreadable one is taken for the oldest
		t.version.Store(v)
	}
	if slices.Compare([]int{v.major, v.minor}, []int{f.major, f.minor}) < 0 {
		return fmt.Errorf("%w: %s needs HBase %d.%d, and the cluster runs %q", errors.ErrUnsupported, f.what, f.major, f.minor, v.text)
	}
	return nil
}
