//go:build realhbase

package integration

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"
	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/faultproxy"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/wire"
)

// H2.
func TestWrongAddressesAreExplained(t *testing.T) {
	zk, rs := cluster.ZooKeeper.Addr(), cluster.RegionServers[0]
	for url, want := range map[string][]string{
		"hbase+zk://" + zk + "/hbase-unsecure": {"zookeeper " + zk, "znode /hbase-unsecure does not exist", "zookeeper.znode.parent"},
		"hbase+zk://" + zk + "/zookeeper":      {"zookeeper " + zk, "/zookeeper/meta-region-server does not exist", "parent may be wrong"},
		"hbase+zk://" + rs.Addr():              {"zookeeper " + rs.Addr(), "ZooKeeper"},
		"hbase+zk://" + rs.InfoAddr():          {"zookeeper " + rs.InfoAddr(), "client port", `"HTTP"`},
		"hbase+rpc://" + rs.InfoAddr():         {"registry " + rs.InfoAddr(), "not HBase's RPC protocol", `"HTTP`},
		"hbase+rpc://" + zk:                    {"registry " + zk, "is it an RPC port"},
	} {
		_, err := remora.Connect(t.Context(), url+"?attempts=2")
		for _, text := range want {
			if err == nil || !strings.Contains(err.Error(), text) {
				t.Errorf("%s: got %v, want it to say %q", url, err, text)
			}
		}
	}

	// The client can reach meta, but not the address that a server advertises.
	name := createTable(t)
	if regionOf(t, name, "r").Server == regionOf(t, "hbase:meta", "r").Server {
		moveRegion(t, name, "r")
	}
	server := regionOf(t, name, "r").Server.Addr()
	client := connect(t, func(cfg *remora.Config) {
		cfg.Timeout = 2 * time.Second
		cfg.Dial = func(ctx context.Context, network, addr string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, strings.Replace(addr, server, "127.0.0.1:1", 1))
		}
	})
	err := client.Table(name).Put(context.Background(), "r", values("d:q=v"))
	wantErr(t, err, context.DeadlineExceeded, syscall.ECONNREFUSED)
	if e := details(t, err); e.Step != hbase.StepConnect || e.Server != server || e.OutcomeUnknown {
		t.Errorf("got %v, want an unsent put that names the connect to %s", err, server)
	}
}

func TestSiteFileAndRegionServerRegistry(t *testing.T) {
	name := createTable(t)
	fromSite, err := remora.LoadConfig(cluster.ConfDir(), "")
	must(t, err)
	configs := []remora.Config{fromSite}
	if atLeast("2.5") {
		configs = append(configs, remora.Config{Registry: []string{cluster.RegionServers[1].Addr()}})
	}
	for _, cfg := range configs {
		client, err := remora.ConnectConfig(t.Context(), cfg)
		must(t, err)
		defer client.Close()
		fill(t, client.Table(name), []string{"r"})
		must(t, getFilled(t.Context(), client.Table(name), "r"))
	}
}

// H11.
func TestSplitParentsAndUnassignedRegions(t *testing.T) {
	java(t, "janitor", "false")
	defer java(t, "janitor", "true")
	table := newTable(t, "0000020")
	keys := numbered(0, 40, 1)
	fill(t, table, keys)
	splitRegion(t, table.Name(), keys[10])
	splitRegion(t, table.Name(), keys[30])
	inMeta := scanKeys(t, connect(t).Table("hbase:meta"), hbase.Scan{Start: table.Name() + ",,", Stop: table.Name() + " ,,"})
	equal(t, "rows in meta, with two parents", len(inMeta), 6)
	equal(t, "keys", scanKeys(t, connect(t).Table(table.Name()), hbase.Scan{}), keys)

	if !atLeast("2") { // its master reopens a region that is unassigned
		return
	}
	closed := regionOf(t, table.Name(), keys[15])
	java(t, "unassign", closed.EncodedName)
	cold := connect(t).Table(table.Name())
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	rows, err := cold.GetMany(ctx, keys)
	wantErr(t, err, context.DeadlineExceeded)
	equal(t, "rows of the open regions", len(rows), 30)

	waiting := make(chan error, 1)
	go func() { waiting <- getFilled(t.Context(), cold, keys[15]) }()
	java(t, "assign", closed.EncodedName)
	must(t, <-waiting)
}

// With small pages, a run of rows that all lack the column is answered by
// heartbeats that hold nothing.
func TestScanPassesEmptyHeartbeats(t *testing.T) {
	needs(t, "2", "a heartbeat at the limit of size")
	name := createTable(t)
	writer := connect(t).Table(name)
	keys := numbered(0, 20000, 1)
	fill(t, writer, keys)
	last := keys[len(keys)-1]
	must(t, writer.Put(t.Context(), last, values("d:wanted=x")))
	must(t, cluster.Flush(name))

	client, tap := tapped(t, pageSize(4096))
	heartbeats := tap.count(func(e *faultproxy.Exchange) bool {
		var reply pb.ScanResponse
		return isScan(e) && proto.Unmarshal(e.Result, &reply) == nil && reply.GetHeartbeatMessage() && len(e.Cells) == 0
	})
	equal(t, "keys", scanKeys(t, client.Table(name), hbase.Scan{Columns: []string{"d:wanted"}}), []string{last})
	if heartbeats.Load() == 0 {
		t.Error("the server sent no empty heartbeat")
	}
}

// S6, and the goroutines of H10.
func TestAbandonedScansLeaveNothingBehind(t *testing.T) {
	name := createTable(t, "0000500")
	fill(t, connect(t).Table(name), numbered(0, 1000, 1))
	func() {
		defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
		client := connect(t, pageSize(4096))
		defer client.Close()
		together(t, 300, func(i int) error {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if i%3 == 0 {
				time.AfterFunc(time.Duration(i)*20*time.Microsecond, cancel)
			}
			for _, err := range client.Table(name).Scan(ctx, hbase.Scan{Reverse: i%2 == 0}) {
				if err != nil && !errors.Is(err, context.Canceled) {
					return err
				}
				if i%3 == 1 {
					break
				}
				cancel()
			}
			return nil
		})
		equal(t, "rows of a scan to the end", len(scanKeys(t, client.Table(name), hbase.Scan{})), 1000)
		if time.Sleep(2 * time.Second); !atLeast("2.5") { // it does not count scanners
			time.Sleep(scannerLease)
			return
		}
		eventually(t, func() error {
			if n, err := cluster.OpenScanners(t.Context()); n != 0 || err != nil {
				return fmt.Errorf("%d scanners are open: %w", n, err)
			}
			return nil
		})
	}()
	// Leases would have ended these scanners too.
	for _, server := range cluster.RegionServers {
		log, err := server.Log()
		must(t, err)
		for line := range strings.Lines(string(log)) {
			if strings.Contains(line, "lease") && strings.Contains(line, "expired") && strings.Contains(line, name+",") {
				t.Fatalf("a scanner was left open: %s", line)
			}
		}
	}
}

// H3, in brief: a pause, then a crash of the server that holds meta, and then of
// the master, under writers, readers and a scan.
func TestCallsOutlastPausesAndCrashes(t *testing.T) {
	name := createTable(t, numbered(250, 2000, 250)...)
	keys := numbered(0, 2000, 1)
	viaZooKeeper := connect(t, pageSize(4096))
	viaMaster := connect(t, viaRegistry)
	fill(t, viaZooKeeper.Table(name), keys)

	var (
		stop    atomic.Bool
		workers sync.WaitGroup
	)
	defer workers.Wait()
	defer stop.Store(true)
	for i := range 8 {
		table := []*remora.Client{viaZooKeeper, viaMaster}[i%2].Table(name)
		workers.Go(func() {
			for n := 0; !stop.Load(); n++ {
				key, want := keys[i*250], fmt.Sprint(n)
				err := table.Put(t.Context(), key, hbase.Values{"e:n": []byte(want)})
				row, getErr := table.Get(t.Context(), key, "e:n")
				if err := errors.Join(err, getErr); err != nil || cellsOf(row) != "e:n="+want {
					t.Errorf("wrote %s and read %q: %v", want, cellsOf(row), err)
					return
				}
				time.Sleep(5 * time.Millisecond)
			}
		})
	}

	faults := map[int]func(){
		100: func() {
			server := regionOf(t, name, keys[100]).Server
			must(t, server.Pause())
			time.AfterFunc(time.Second, func() { must(t, server.Resume()) })
		},
		600:  func() { must(t, regionOf(t, "hbase:meta", "r").Server.Restart(t.Context())) },
		1100: func() { must(t, regionOf(t, name, keys[1100]).Server.Restart(t.Context())) },
	}
	var scanned []string
	for row, err := range viaZooKeeper.Table(name).Scan(t.Context(), hbase.Scan{}) {
		must(t, err)
		if fault := faults[len(scanned)]; fault != nil {
			fault()
		}
		scanned = append(scanned, row.Key)
	}
	equal(t, "keys", scanned, keys)

	// On HBase 3, a region that is opening when the master dies takes minutes.
	_, err := viaZooKeeper.Table(name).GetMany(t.Context(), numbered(0, 2000, 250))
	must(t, err)
	cluster.Master.Kill()
	listed := make(chan error, 1)
	go func() {
		names, err := admin.New(viaMaster).ListTables(t.Context())
		if err == nil && !slices.Contains(names, name) {
			err = fmt.Errorf("the tables are %q", names)
		}
		listed <- err
	}()
	must(t, cluster.Master.Restart(t.Context()))
	must(t, <-listed)
}

// H13. The registry is a standby, and the first call for the master is sent to it too.
func TestStandbyMasterLeadsToTheActiveOne(t *testing.T) {
	needs(t, "2.4", "the RPC registry")
	name := createTable(t)
	standby, err := cluster.StartStandby(t.Context())
	must(t, err)
	defer standby.Kill()
	client, tap := tapped(t, func(cfg *remora.Config) { cfg.ZooKeeper, cfg.Registry = nil, []string{standby.Addr()} })
	asked := tap.onNth(1, isMethod("GetActiveMaster"), func(e *faultproxy.Exchange) faultproxy.Verdict {
		e.Result = wire.Marshal(&pb.GetActiveMasterResponse{ServerName: &pb.ServerName{HostName: &standby.Host, Port: new(uint32(standby.Port))}})
		return faultproxy.Forward
	})
	exists, err := admin.New(client).TableExists(t.Context(), name)
	if must(t, err); !exists || asked.Load() < 2 {
		t.Errorf("the table exists: %t, after asking for the master %d times", exists, asked.Load())
	}
}
