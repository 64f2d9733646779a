package locate

import (
	"context"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/rpc"
	"github.com/remora-hbase/remora/internal/wire"
	"github.com/remora-hbase/remora/internal/zk"
)

var errNoParent = errors.New("the znode parent must be the cluster's zookeeper.znode.parent")

// ZooKeeper returns a Finder that reads the znodes under parent. It holds no
// session between searches.
func ZooKeeper(pool *rpc.Pool, timeout time.Duration, quorum []string, parent string) *Finder {
	visit := func(limit retry.Limit, seed string, read func(*zk.Session) (string, error)) (found string, _ error) {
		ctx, cancel := context.WithDeadline(limit.Ctx, limit.Deadline)
		defer cancel()
		conn, err := pool.Dial(ctx, seed)
		if err != nil {
			return "", err
		}
		err = zk.Visit(ctx, conn, timeout, func(s *zk.Session) (err error) {
			found, err = read(s)
			return err
		})
		if err != nil && ctx.Err() != nil {
			err = retry.ErrNoAnswer
		}
		return found, err
	}
	return &Finder{
		pool: pool, timeout: timeout, step: hbase.StepZooKeeper, port: "ZooKeeper's client port", seeds: quorum,
		ask: func(limit retry.Limit, seed string, role Role) (string, error) {
			return visit(limit, seed, func(s *zk.Session) (string, error) { return readRole(s, parent, role) })
		},
		askState: func(limit retry.Limit, seed, table string) (string, error) {
			return visit(limit, seed, func(s *zk.Session) (string, error) { return readState(s, path.Join(parent, "table", table)) })
		},
	}
}

// readState returns the name of a pb.TableState_State. A table with no znode is enabled.
func readState(session *zk.Session, znode string) (string, error) {
	var state pb.TableState
	data, err := session.Get(znode)
	if errors.Is(err, zk.ErrNoNode) {
		err = nil
	} else if len(data) > 0 {
		err = wire.UnmarshalStored(data, &state)
	}
	return state.GetState().String(), err
}

func readRole(session *zk.Session, parent string, role Role) (string, error) {
	znode := path.Join(parent, [...]string{MetaServer: "meta-region-server", ActiveMaster: "master", ClusterID: "hbaseid"}[role])
	data, err := session.Get(znode)
	if errors.Is(err, zk.ErrNoNode) {
		if _, err := session.Get(parent); errors.Is(err, zk.ErrNoNode) {
			return "", fmt.Errorf("%w: %w", err, errNoParent)
		}
		return "", fmt.Errorf("%w: the znode parent may be wrong, or %w", err, errNotYet)
	} else if err != nil {
		return "", err
	}

	var (
		meta   pb.MetaRegionServer
		master pb.Master
		id     pb.ClusterId
		addr   string
	)
	switch {
	case len(data) == 0:
	case role == ClusterID:
		err = wire.UnmarshalStored(data, &id)
		addr = id.GetClusterId()
	case role == MetaServer:
		err = wire.UnmarshalStored(data, &meta)
		addr = wire.ServerAddr(meta.GetServer())
	default:
		err = wire.UnmarshalStored(data, &master)
		addr = wire.ServerAddr(master.GetMaster())
	}
	switch {
	case err != nil:
		return "", fmt.Errorf("znode %s: %w", znode, err)
	case addr == "":
		return "", fmt.Errorf("znode %s is empty: %w", znode, errNotYet)
	}
	return addr, nil
}
