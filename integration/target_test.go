package integration

import (
	"context"
	"errors"
	"regexp"
	"testing"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/thrift"
)

// A front is a Thrift server in front of the cluster.
type front struct {
	addr string
	api  int
	// lacks matches the refusals that it is allowed.
	lacks *regexp.Regexp
}

// via is the front under test, if there is one.
var via *front

// connectTarget connects on the transport under test.
func connectTarget(t testing.TB, cfg remora.Config) (*remora.Client, error) {
	direct, err := remora.ConnectConfig(t.Context(), cfg)
	if via == nil || err != nil {
		return direct, err
	}
	cfg.ZooKeeper, cfg.Registry, cfg.Thrift = nil, nil, remora.ThriftConfig{Servers: []string{via.addr}, API: via.api}
	client, err := thrift.ConnectConfig(t.Context(), cfg)
	if err != nil {
		direct.Close()
		return nil, err
	}
	cfg.TablePrefix = ""
	return remora.ConnectWith(t.Context(), cfg, func(context.Context, remora.Config) (driver.Transport, error) {
		return &detour{Transport: direct.Transport(), thrift: client.Transport(), t: t, lacks: via.lacks}, nil
	})
}

// A detour makes each call over Thrift. If Thrift is known to lack it, and says so, the
// call is made directly, so that the rest of a test still runs. A refusal that had sent
// anything would then show as a write applied twice.
type detour struct {
	driver.Transport
	thrift driver.Transport
	t      testing.TB
	lacks  *regexp.Regexp
}

func (d *detour) refused(err error) bool {
	if !errors.Is(err, errors.ErrUnsupported) {
		return false
	}
	if !d.lacks.MatchString(err.Error()) || errors.Is(err, hbase.ErrOutcomeUnknown) {
		d.t.Errorf("Thrift can do this: %v", err)
	}
	return true
}

func (d *detour) either(call func(driver.Transport) error) error {
	if err := call(d.thrift); !d.refused(err) {
		return err
	}
	return call(d.Transport)
}

func either[T any](d *detour, call func(driver.Transport) (T, error)) (result T, err error) { //nolint:forbidigo // a constraint
	err = d.either(func(t driver.Transport) (err error) {
		result, err = call(t)
		return err
	})
	return result, err
}

func (d *detour) Close() {
	d.thrift.Close()
	d.Transport.Close()
}

func (d *detour) Get(ctx context.Context, table string, get hbase.Get) (hbase.Row, error) {
	return either(d, func(t driver.Transport) (hbase.Row, error) { return t.Get(ctx, table, get) })
}

func (d *detour) Exists(ctx context.Context, table string, get hbase.Get) (bool, error) {
	return either(d, func(t driver.Transport) (bool, error) { return t.Exists(ctx, table, get) })
}

func (d *detour) GetMany(ctx context.Context, table string, gets []hbase.Get) ([]hbase.Row, []error) {
	rows, errs := d.thrift.GetMany(ctx, table, gets)
	for i := range gets {
		if d.refused(errs[i]) {
			rows[i], errs[i] = d.Transport.Get(ctx, table, gets[i])
		}
	}
	return rows, errs
}

func (d *detour) Mutate(ctx context.Context, table string, m *hbase.Mutation) (hbase.Row, error) {
	return either(d, func(t driver.Transport) (hbase.Row, error) { return t.Mutate(ctx, table, m) })
}

func (d *detour) MutateMany(ctx context.Context, table string, ms []*hbase.Mutation) []hbase.Result {
	results := d.thrift.MutateMany(ctx, table, ms)
	for i := range ms {
		if d.refused(results[i].Err) {
			results[i].Row, results[i].Err = d.Transport.Mutate(ctx, table, ms[i])
		}
	}
	return results
}

func (d *detour) Atomic(ctx context.Context, table string, c *hbase.Condition, ms []*hbase.Mutation) (row hbase.Row, applied bool, err error) {
	err = d.either(func(t driver.Transport) (err error) {
		row, applied, err = t.Atomic(ctx, table, c, ms)
		return err
	})
	return row, applied, err
}

func (d *detour) Scan(table string, scan hbase.Scan) (driver.Cursor, error) {
	cursor, err := d.thrift.Scan(table, scan)
	return &detourCursor{cursor, d, func() (driver.Cursor, error) { return d.Transport.Scan(table, scan) }}, err
}

type detourCursor struct {
	driver.Cursor
	d      *detour
	direct func() (driver.Cursor, error)
}

func (c *detourCursor) Next(ctx context.Context) (hbase.Row, error) {
	row, err := c.Cursor.Next(ctx)
	if c.direct == nil || !c.d.refused(err) {
		c.direct = nil
		return row, err
	}
	direct, err := c.direct()
	if err != nil {
		return row, err
	}
	c.Close()
	c.Cursor, c.direct = direct, nil
	return c.Next(ctx)
}

func (d *detour) CreateTable(ctx context.Context, schema hbase.TableSchema, splitKeys []string) error {
	return d.either(func(t driver.Transport) error { return t.CreateTable(ctx, schema, splitKeys) })
}

func (d *detour) ListTables(ctx context.Context) ([]string, error) {
	return either(d, func(t driver.Transport) ([]string, error) { return t.ListTables(ctx) })
}

func (d *detour) DescribeTable(ctx context.Context, table string) (hbase.TableSchema, error) {
	return either(d, func(t driver.Transport) (hbase.TableSchema, error) { return t.DescribeTable(ctx, table) })
}

func (d *detour) ModifyTable(ctx context.Context, schema hbase.TableSchema) error {
	return d.either(func(t driver.Transport) error { return t.ModifyTable(ctx, schema) })
}

func (d *detour) IsEnabled(ctx context.Context, table string) (bool, error) {
	return either(d, func(t driver.Transport) (bool, error) { return t.IsEnabled(ctx, table) })
}

func (d *detour) SetEnabled(ctx context.Context, table string, enabled bool) error {
	return d.either(func(t driver.Transport) error { return t.SetEnabled(ctx, table, enabled) })
}

func (d *detour) TruncateTable(ctx context.Context, table string) error {
	return d.either(func(t driver.Transport) error { return t.TruncateTable(ctx, table) })
}

func (d *detour) DeleteTable(ctx context.Context, table string) error {
	return d.either(func(t driver.Transport) error { return t.DeleteTable(ctx, table) })
}

func (d *detour) CreateNamespace(ctx context.Context, n hbase.Namespace) error {
	return d.either(func(t driver.Transport) error { return t.CreateNamespace(ctx, n) })
}

func (d *detour) ModifyNamespace(ctx context.Context, n hbase.Namespace) error {
	return d.either(func(t driver.Transport) error { return t.ModifyNamespace(ctx, n) })
}

func (d *detour) ListNamespaces(ctx context.Context) ([]hbase.Namespace, error) {
	return either(d, func(t driver.Transport) ([]hbase.Namespace, error) { return t.ListNamespaces(ctx) })
}

func (d *detour) DeleteNamespace(ctx context.Context, name string) error {
	return d.either(func(t driver.Transport) error { return t.DeleteNamespace(ctx, name) })
}

func (d *detour) Regions(ctx context.Context, table string) ([]hbase.Region, error) {
	return either(d, func(t driver.Transport) ([]hbase.Region, error) { return t.Regions(ctx, table) })
}
