// Package prefix puts a prefix before the table names that pass through a transport,
// and takes it off those that come back. Errors keep the name that the cluster knows.
package prefix

import (
	"context"
	"strings"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
)

type transport struct {
	driver.Transport
	prefix string
}

// Add wraps a transport, unless the prefix is empty.
func Add(t driver.Transport, prefix string) driver.Transport {
	if prefix == "" {
		return t
	}
	return &transport{t, prefix}
}

func (t *transport) full(table string) string { return Full(t.prefix, table) }

// Full returns the cluster's name for a table. An empty name stays invalid, and in
// one with a namespace the prefix goes after it.
func Full(prefix, table string) string {
	if table == "" {
		return ""
	}
	start := strings.IndexByte(table, ':') + 1
	return table[:start] + prefix + table[start:]
}

// short undoes full, and reports whether the name has the prefix.
func (t *transport) short(name string) (string, bool) {
	prefix, start := strings.TrimPrefix(t.prefix, "default:"), 0
	if !strings.Contains(t.prefix, ":") {
		start = strings.IndexByte(name, ':') + 1
	}
	rest, ok := strings.CutPrefix(name[start:], prefix)
	return name[:start] + rest, ok && rest != "" && !strings.Contains(rest, ":")
}

func (t *transport) Get(ctx context.Context, table string, get hbase.Get) (hbase.Row, error) {
	return t.Transport.Get(ctx, t.full(table), get)
}

func (t *transport) GetMany(ctx context.Context, table string, gets []hbase.Get) ([]hbase.Row, []error) {
	return t.Transport.GetMany(ctx, t.full(table), gets)
}

func (t *transport) Exists(ctx context.Context, table string, get hbase.Get) (bool, error) {
	return t.Transport.Exists(ctx, t.full(table), get)
}

func (t *transport) Mutate(ctx context.Context, table string, m *hbase.Mutation) (hbase.Row, error) {
	return t.Transport.Mutate(ctx, t.full(table), m)
}

func (t *transport) Atomic(ctx context.Context, table string, c *hbase.Condition, ms []*hbase.Mutation) (hbase.Row, bool, error) {
	return t.Transport.Atomic(ctx, t.full(table), c, ms)
}

func (t *transport) MutateMany(ctx context.Context, table string, ms []*hbase.Mutation) []hbase.Result {
	return t.Transport.MutateMany(ctx, t.full(table), ms)
}

func (t *transport) Scan(table string, scan hbase.Scan) (driver.Cursor, error) {
	return t.Transport.Scan(t.full(table), scan)
}

func (t *transport) ServerOf(table, key string) string {
	return t.Transport.ServerOf(t.full(table), key)
}

// ClusterID holds the prefix, so that a journal is never replayed under another.
func (t *transport) ClusterID(ctx context.Context) (string, error) {
	id, err := t.Transport.ClusterID(ctx)
	return id + " with table prefix " + t.prefix, err
}

func (t *transport) Warm(ctx context.Context, tables []string) error {
	names := make([]string, len(tables))
	for i, table := range tables {
		names[i] = t.full(table)
	}
	return t.Transport.Warm(ctx, names)
}
