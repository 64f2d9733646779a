package native

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/retry"
)

// A version is an HBase release.
type version struct {
	major, minor int
	text         string
	learned      time.Time
}

func (v *version) has(f feature) bool {
	return slices.Compare([]int{v.major, v.minor}, []int{f.major, f.minor}) >= 0
}

// A feature is something that servers before a release would ignore in silence, or
// get wrong.
type feature struct {
	what         string
	major, minor int
}

var (
	conditionTimeRange = feature{"a condition's TimeRange", 2, 0}
	conditionFilter    = feature{"a condition's Filter", 2, 4}
	conditionalCounter = feature{"a conditional increment or append", 2, 4}
	appendTimeRange    = feature{"an append's TimeRange", 2, 0}
	atomicCounter      = feature{"an increment or append beside other mutations", 2, 4}
	newVersionBehavior = feature{"NEW_VERSION_BEHAVIOR", 2, 0}
	procedures         = feature{"a procedure for this change", 2, 0}
	wideMerges         = feature{"a merge of more than two regions", 2, 2}
	reverseRanges      = feature{"seeking backwards through ranges of keys", 2, 4}
)

// needs returns the newest feature that a write uses.
func needs(c *hbase.Condition, ms []*hbase.Mutation) (feature, bool) {
	switch {
	case c != nil && c.Filter != nil:
		return conditionFilter, true
	case c != nil && accumulates(ms):
		return conditionalCounter, true
	case c != nil && c.TimeRange != hbase.TimeRange{}:
		return conditionTimeRange, true
	}
	return appendTimeRange, slices.ContainsFunc(ms, func(m *hbase.Mutation) bool {
		return m != nil && m.Kind == hbase.KindAppend && m.TimeRange != hbase.TimeRange{}
	})
}

func accumulates(ms []*hbase.Mutation) bool {
	return slices.ContainsFunc(ms, func(m *hbase.Mutation) bool { return m != nil && m.Kind.Accumulates() })
}

// atomicNeeds is needs for mutations that are applied together.
func atomicNeeds(c *hbase.Condition, ms []*hbase.Mutation) (feature, bool) {
	if c == nil && len(ms) > 1 && accumulates(ms) {
		return atomicCounter, true
	}
	return needs(c, ms)
}

// checkSchema refuses a setting that an old master would store and then ignore.
func (t *Transport) checkSchema(ctx context.Context, schema hbase.TableSchema) error {
	if slices.ContainsFunc(schema.Families, func(f hbase.Family) bool { return strings.EqualFold(f.Attributes[newVersionBehavior.what], "true") }) {
		return t.require(ctx, newVersionBehavior)
	}
	return nil
}

// upgradeCheck is how long a release that lacks a feature is believed.
const upgradeCheck = time.Minute

// require fails if the cluster lacks a feature, or while its release is not known. The
// handshake does not show a server's, so the master is asked for its own.
func (t *Transport) require(ctx context.Context, f feature) error {
	v := t.version.Load()
	if v == nil || !v.has(f) && time.Since(v.learned) > upgradeCheck {
		status, err := t.clusterStatus(ctx, pb.Option_HBASE_VERSION)
		if err != nil {
			return err
		}
		v = &version{text: status.GetHbaseVersion().GetVersion(), learned: time.Now()}
		_, _ = fmt.Sscanf(v.text, "%d.%d", &v.major, &v.minor) // an unreadable one is taken for the oldest
		t.version.Store(v)
	}
	if !v.has(f) {
		return fmt.Errorf("%w: %s needs HBase %d.%d, and the cluster runs %q", errors.ErrUnsupported, f.what, f.major, f.minor, v.text)
	}
	return nil
}

// offers is require for what has a slower way, and so waits only briefly for the master.
func (t *Transport) offers(limit retry.Limit, f feature) bool {
	ctx, cancel := context.WithTimeout(limit.Ctx, min(time.Second, time.Until(limit.Deadline)/4))
	defer cancel()
	return t.require(ctx, f) == nil
}
