package locate

import (
	"errors"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/rpc"
	"github.com/remora-hbase/remora/internal/wire"
)

// MetaTable is the table that says where every region is.
const MetaTable = "hbase:meta"

const metaRegion = MetaTable + ",,1"

// metaPageSize is just under a server's own limit on a reply.
const metaPageSize = 96 << 20

// A Catalog reads hbase:meta, with one attempt.
type Catalog interface {
	// Server returns the address that holds meta. Forget drops it.
	Server(retry.Limit) (string, error)
	Forget(addr string)
	// Rows returns up to n whole rows, and none only if the range has none.
	Rows(limit retry.Limit, from, to string, reverse bool, n int) ([]hbase.Row, error)
	// Disabled reports whether meta says that a table is disabled.
	Disabled(limit retry.Limit, table string) (bool, error)
}

type meta struct{ finder *Finder }

// Meta returns the Catalog of the cluster that a Finder knows.
func Meta(f *Finder) Catalog { return meta{f} }

func (m meta) Server(limit retry.Limit) (string, error) { return m.finder.Find(limit, MetaServer) }

func (m meta) Forget(addr string) { m.finder.Forget(MetaServer, addr) }

func (m meta) Rows(limit retry.Limit, from, to string, reverse bool, n int) ([]hbase.Row, error) {
	return m.scan(limit, metaColumns, from, to, reverse, n)
}

func (m meta) Disabled(limit retry.Limit, table string) (bool, error) {
	state, err := m.state(limit, table)
	return state == pb.TableState_DISABLED || state == pb.TableState_DISABLING, err
}

// state reads the row that meta keeps under a table's bare name.
func (m meta) state(limit retry.Limit, table string) (pb.TableState_State, error) {
	rows, err := m.scan(limit, []string{columnTableState}, table, table, false, 1)
	if errors.Is(err, hbase.ErrFamilyNotFound) {
		return m.finder.TableState(limit, table)
	} else if err != nil || len(rows) == 0 {
		return pb.TableState_ENABLED, err
	}
	value, _ := rows[0].Value(columnTableState)
	var state pb.TableState
	err = wire.Unmarshal(value, &state)
	return state.GetState(), err
}

func (m meta) scan(limit retry.Limit, columns []string, from, to string, reverse bool, n int) ([]hbase.Row, error) {
	addr, err := m.Server(limit)
	if err != nil {
		return nil, err
	}
	spec, err := wire.NewScanSpec(&hbase.Scan{Columns: columns, Reverse: reverse}, metaPageSize)
	if err != nil {
		return nil, err
	}
	req := wire.OpenScanner(wire.RegionSpecifier(metaRegion), spec,
		wire.Bound{Key: from, Inclusive: true}, wire.Bound{Key: to, Inclusive: true},
		wire.Fetch{Results: n, Once: true, Priority: wire.SystemPriority})

	reply := m.await(limit, m.finder.pool.Server(addr), req)
	defer reply.Release()
	var page wire.Page
	if err = reply.Err; err == nil {
		err = page.Decode(&reply)
	}
	if err != nil {
		if retry.Classify(err).Relocate {
			m.Forget(addr)
		}
		return nil, retry.At(hbase.StepMeta, addr, err)
	}
	rows := make([]hbase.Row, len(page.Pieces))
	for i, piece := range page.Pieces {
		rows[i] = piece.Row()
	}
	return rows, nil
}

// await sends a request to meta's server. If that stops answering, it gives up as
// soon as meta has opened elsewhere.
func (m meta) await(limit retry.Limit, server *rpc.Server, req *wire.Request) wire.Reply {
	pending := server.Start(rpc.Meta, req, limit.Deadline)
	for time.Until(limit.Deadline) > pollEvery && limit.Ctx.Err() == nil {
		if reply, ok := pending.Poll(retry.Within(limit.Ctx, pollEvery)); ok {
			return reply
		}
		if server.Suspect() {
			m.Forget(server.Addr)
			if addr, err := m.Server(limit.Before(time.Now().Add(pollEvery))); err == nil && addr != server.Addr {
				limit.Deadline = time.Now()
			}
		}
	}
	return pending.Wait(limit)
}
