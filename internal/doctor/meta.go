package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bytetext"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/plural"
	"github.com/remora-hbase/remora/internal/prefix"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
)

func (e *exam) reachMeta() bool {
	return e.step("meta", "", func(ctx context.Context) Finding {
		cfg := e.cfg
		cfg.TablePrefix = ""
		err := e.connect(ctx, cfg)
		if err == nil {
			err = e.client.Warm(ctx, locate.MetaTable)
		}
		if err != nil {
			return e.diagnoseConnect(err)
		}
		addr := e.client.Transport().ServerOf(locate.MetaTable, "")
		f := e.reachAdvertised(ctx, addr, regionServerHostKey)
		if f.Target = addr; f.Verdict == Passed {
			f.Detail = "it holds " + locate.MetaTable + ", and its port is open"
		}
		return f
	})
}

// diagnoseConnect explains a failure to connect. With security or compression, that
// includes a handshake with the server that holds meta.
func (e *exam) diagnoseConnect(err error) Finding {
	op, ok := errors.AsType[*hbase.OpError](err)
	switch {
	case !ok:
		return misconfigured(err)
	case op.Step != hbase.StepConnect && op.Step != hbase.StepRequest:
		return cmp.Or(diagnoseLogin(err), failed(err.Error(), "wait for the master to finish starting, or read in its log why it cannot."))
	}
	f := diagnoseLogin(err)
	if f.Verdict == "" {
		f = e.reachAgain(op.Server, regionServerHostKey)
	}
	if f.Verdict == Passed {
		f = e.diagnoseServer(op.Server, err)
	}
	f.Target = op.Server
	return f
}

// A table is what hbase:meta says of one.
type table struct {
	name string
	// idle means that it is not enabled, so that its regions need not be open.
	idle    bool
	regions []hbase.Region
}

// settleTime lets a split, a merge or a move end, before what it left is called a fault.
const settleTime = time.Second

// checkRegions reports whether meta could be read.
func (e *exam) checkRegions() bool {
	var readErr error
	// Meta can be large, so only each wait for it is bounded.
	e.tell(e.timed("regions", locate.MetaTable, 0, func(ctx context.Context) (f Finding) {
		for range 2 {
			if f.Verdict == Failed {
				retry.Within(ctx, settleTime).Wait(nil)
			}
			if e.tables, readErr = e.readMeta(ctx); readErr != nil {
				return failed(readErr.Error(), "read the log of the server that holds "+locate.MetaTable+".")
			}
			if f = judge(e.tables); f.Verdict != Failed {
				break
			}
		}
		return f
	}))
	return readErr == nil
}

// fullName returns the cluster's name for a table that the user named.
func (e *exam) fullName(table string) string {
	return strings.TrimPrefix(prefix.Full(e.cfg.TablePrefix, table), "default:")
}

func (e *exam) readMeta(ctx context.Context) (tables []*table, _ error) {
	scans := []hbase.Scan{{}}
	if len(e.Tables) > 0 {
		scans = nil
		for _, name := range slices.Compact(slices.Sorted(slices.Values(e.Tables))) {
			// A table's state is in a row under its bare name, just before its regions.
			scans = append(scans, hbase.Scan{Start: e.fullName(name), Stop: locate.RegionScan(e.fullName(name)).Stop})
		}
	}
	for _, scan := range scans {
		for row, err := range e.client.Table(locate.MetaTable).Scan(ctx, scan) {
			if err != nil {
				return nil, err
			}
			if tables, err = addRow(tables, row); err != nil {
				return nil, err
			}
		}
	}
	return slices.DeleteFunc(tables, func(t *table) bool { return t.name == locate.MetaTable }), nil
}

func addRow(tables []*table, row hbase.Row) ([]*table, error) {
	name, _, _ := strings.Cut(row.Key, ",")
	state, hasState := row.Value("table:state")
	region, isRegion, err := locate.ParseRegion(name, row)
	if err != nil || !hasState && !isRegion {
		return tables, err
	}
	if len(tables) == 0 || tables[len(tables)-1].name != name {
		tables = append(tables, &table{name: name})
	}
	t := tables[len(tables)-1]
	if isRegion {
		t.regions = append(t.regions, region)
		return tables, nil
	}
	var m pb.TableState
	err = wire.Unmarshal(state, &m)
	t.idle = m.GetState() != pb.TableState_ENABLED
	return tables, err
}

func judge(tables []*table) Finding {
	var (
		broken, closed []string
		regions        int
	)
	for _, t := range tables {
		broken, regions = append(broken, t.faults()...), regions+len(t.regions)
		for _, r := range t.regions {
			if r.Server == "" && !t.idle {
				closed = append(closed, fmt.Sprintf("region %s of %s is not open", r.EncodedName, t.name))
			}
		}
	}
	switch {
	case len(broken) > 0:
		return failed(some(append(broken, closed...)),
			"those keys cannot be served. Read the master's HBCK report. With HBCK2, addFsRegionsMissingInMeta puts back a region whose files remain, and fixMeta mends the rest. On HBase 1, use hbase hbck.")
	case len(closed) > 0:
		return failed(some(closed), "look for regions in transition on the master's page, and run assign 'REGION' in HBase's shell once the cause is mended.")
	}
	return passed(fmt.Sprintf("%s of %s, with no hole or overlap", plural.Of(regions, "region"), plural.Of(len(tables), "table")))
}

// faults lists the ranges of keys that have no region, or several.
func (t *table) faults() (faults []string) {
	add := func(kind, from, to string) {
		faults = append(faults, fmt.Sprintf("%s has %s from %s to %s", t.name, kind, bound(from, "the start"), bound(to, "the end")))
	}
	// Every key below covered has a region, and so has every other once ended is set.
	covered, ended := "", false
	for _, r := range t.regions {
		reaches := !ended && (r.End == "" || r.End > covered)
		switch {
		case !ended && r.Start > covered:
			add("a hole", covered, r.Start)
		case reaches && r.Start < covered:
			add("an overlap", r.Start, covered)
		case !reaches:
			add("an overlap", r.Start, r.End)
		}
		if reaches {
			covered, ended = r.End, r.End == ""
		}
	}
	if !ended {
		add("a hole", covered, "")
	}
	return faults
}

func bound(key, unbounded string) string {
	if key == "" {
		return unbounded
	}
	return fmt.Sprintf("'%.100s'", bytetext.Escape(key))
}

// readTables reads the tables that were named, or else the first of a user's that is open.
func (e *exam) readTables() {
	for _, name := range e.Tables {
		e.step("read", name, func(ctx context.Context) Finding { return e.read(ctx, e.fullName(name)) })
	}
	if len(e.Tables) > 0 {
		return
	}
	name := locate.MetaTable
	if i := slices.IndexFunc(e.tables, func(t *table) bool { return !t.idle && !strings.HasPrefix(t.name, "hbase:") }); i >= 0 {
		name = e.tables[i].name
	}
	e.step("read", name, func(ctx context.Context) Finding { return e.read(ctx, name) })
}

func (e *exam) read(ctx context.Context, table string) Finding {
	rows, _, err := e.client.Table(table).ScanPage(ctx, hbase.Scan{Limit: 1, KeysOnly: true, NoCache: true}, "")
	switch {
	case err == nil && len(rows) == 0:
		return passed("it answered, and has no rows")
	case err == nil:
		return passed("its first row was read")
	case len(e.Tables) == 0 && (errors.Is(err, hbase.ErrAccessDenied) || errors.Is(err, hbase.ErrTableDisabled)):
		return warned(cause(err), "name a table that this user can read: remora doctor TABLE.")
	case errors.Is(err, hbase.ErrAccessDenied) && !errors.Is(err, hbase.ErrLoginRequired):
		return failed(cause(err), fmt.Sprintf("have an administrator run grant 'USER', 'R', '%s' in HBase's shell.", table))
	case errors.Is(err, hbase.ErrTableNotFound) || errors.Is(err, hbase.ErrInvalid):
		return failed(cause(err), "check its name, and its namespace, against remora ls.")
	case errors.Is(err, hbase.ErrTableDisabled):
		return failed(cause(err), "run remora enable "+table+".")
	}
	return cmp.Or(diagnoseLogin(err), failed(err.Error(), "mend any step that failed above, or else read the log of the server that this names."))
}
