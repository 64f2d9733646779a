package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/zk"
)

// findCluster checks the servers that the configuration names, and reports whether any
// can say where hbase:meta is.
func (e *exam) findCluster() bool {
	if len(e.cfg.Registry) > 0 {
		e.cfg.Registry = e.anyOf("registry", e.resolveSeeds(e.cfg.Registry), e.askRegistry)
		return len(e.cfg.Registry) > 0
	}
	e.cfg.ZooKeeper = e.anyOf("zookeeper", e.resolveSeeds(e.cfg.ZooKeeper), e.greetZooKeeper)
	return len(e.cfg.ZooKeeper) > 0 && e.step("znode", e.cfg.ZNode, e.readZNode)
}

func (e *exam) askRegistry(ctx context.Context, addr string) Finding {
	if f := e.reachSeed(ctx, addr, "a master, usually on port 16000, or a region server, usually on 16020"); f.Verdict == Failed {
		return f
	}
	cfg := e.cfg
	cfg.Registry, cfg.Attempts = []string{addr}, 1
	client, err := e.Connect(ctx, cfg)
	if _, dialled := errors.AsType[*hbase.OpError](err); err != nil && !dialled {
		return misconfigured(err)
	} else if err != nil {
		return cmp.Or(e.wrongPort(addr, rpcPort, err), diagnoseLogin(err),
			failed(cause(err), "name a master, or from HBase 2.5 a region server. An older cluster has no registry: name its ZooKeeper, as hbase+zk://host:2181/hbase."))
	}
	client.Close()
	return passed("it knows where " + locate.MetaTable + " is")
}

// withZooKeeper gives use a session, which ends with the context.
func (e *exam) withZooKeeper(ctx context.Context, addr string, use func(*zk.Session)) error {
	conn, err := e.cfg.Dial(ctx, "tcp", addr)
	if err != nil {
		return err
	}
	err = zk.Visit(ctx, conn, e.Patience, func(s *zk.Session) error {
		use(s)
		return nil
	})
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("no answer in %v", e.Patience)
	}
	return err
}

func (e *exam) greetZooKeeper(ctx context.Context, addr string) Finding {
	err := e.withZooKeeper(ctx, addr, func(*zk.Session) {})
	if err == nil {
		return passed("it opened a session")
	} else if isDialError(err) {
		return unreachableSeed(err, "ZooKeeper, usually on port 2181")
	}
	return cmp.Or(e.wrongPort(addr, zooKeeperPort, err),
		failed(err.Error(), "check that this is ZooKeeper's client port, that the ensemble has a quorum, and that this machine is under its maxClientCnxns."))
}

const metaZNode = "meta-region-server"

func (e *exam) readZNode(ctx context.Context) (f Finding) {
	if err := e.withZooKeeper(ctx, e.cfg.ZooKeeper[0], func(s *zk.Session) { f = e.inspectParent(s) }); err != nil {
		return failed(err.Error(), "check ZooKeeper's log: it answered a moment ago.")
	}
	return f
}

func (e *exam) inspectParent(s *zk.Session) Finding {
	_, err := s.Get(path.Join(e.cfg.ZNode, metaZNode))
	switch {
	case err == nil:
		return passed("it says where " + locate.MetaTable + " is")
	case errors.Is(err, zk.ErrNoAuth):
		return failed(err.Error(), "give this znode back the ACL world:anyone:r, or name a master in place of ZooKeeper, as hbase+rpc://host:16000.")
	case !errors.Is(err, zk.ErrNoNode):
		return failed(err.Error(), "check the znode parent's spelling, and ZooKeeper's log.")
	}
	detail := "it is not the znode of an HBase"
	if children, err := s.Children(e.cfg.ZNode); errors.Is(err, zk.ErrNoNode) {
		detail = "it does not exist"
	} else if slices.Contains(children, "hbaseid") || slices.Contains(children, "rs") {
		return failed("HBase has made it, but has not opened "+locate.MetaTable, "wait for the master to finish starting, or read in its log why it cannot.")
	}
	parents := findParents(s)
	if len(parents) == 0 {
		return failed(detail+", and no HBase was found in this ZooKeeper", "start HBase, or take hbase.zookeeper.quorum and zookeeper.znode.parent from the servers' hbase-site.xml.")
	}
	return failed(detail+", but there is an HBase under "+some(parents),
		fmt.Sprintf("use hbase+zk://%s%s, or set zookeeper.znode.parent to %[2]s.", strings.Join(e.cfg.ZooKeeper, ","), parents[0]))
}

// findParents searches the top of the tree, breadth first, for the znodes of clusters.
func findParents(s *zk.Session) (parents []string) {
	const maxReads, maxDepth = 200, 3
	for queue, reads := []string{"/"}, 0; len(queue) > 0 && reads < maxReads; queue, reads = queue[1:], reads+1 {
		children, _ := s.Children(queue[0]) // what cannot be listed is passed over
		if slices.Contains(children, metaZNode) {
			parents = append(parents, queue[0])
		} else if strings.Count(queue[0], "/") < maxDepth {
			slices.Sort(children)
			for _, child := range children[:min(len(children), maxReads)] {
				queue = append(queue, path.Join(queue[0], child))
			}
		}
	}
	return parents
}

// connect gives the exam its client.
func (e *exam) connect(ctx context.Context, cfg remora.Config) error {
	client, err := e.Connect(ctx, cfg)
	e.client = client
	return err
}
