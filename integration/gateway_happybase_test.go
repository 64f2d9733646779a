//go:build realhbase

package integration

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/gateway"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/realhbase"
	"github.com/remora-hbase/remora/thrift"
)

// happybase runs one of the programs in happybase/program.py.
func happybase(t *testing.T, program, addr, prefix string, options ...string) (output string, _ error) {
	t.Helper()
	host, port, _ := net.SplitHostPort(addr)
	cmd, err := realhbase.Python(t.Context(), "happybase/requirements.txt", append([]string{"happybase/program.py", program, host, port, prefix}, options...)...)
	must(t, err)
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%w\n%s", err, out)
	}
	return string(out), err
}

func overThrift(t *testing.T, url string) *remora.Client {
	t.Helper()
	client, err := thrift.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(client.Close)
	return client
}

// gateways returns one on the cluster itself, and one in front of the stock server.
func gateways(t *testing.T) []string {
	t.Helper()
	return []string{
		startGateway(t, connect(t), gateway.Config{}),
		startGateway(t, overThrift(t, "hbase+thrift://"+thriftServer(t, 1)+"?timeout=2m"), gateway.Config{}),
	}
}

// T1: the failure that the gateway and the pool exist to end.
func TestPutAfterAPause(t *testing.T) {
	prefix, pause := tableName(), 2*stockIdle
	table := connect(t).Table(createNamed(t, prefix+"_t"))
	servers := append(gateways(t), thriftServer(t, 1))
	_, err := happybase(t, "idle", servers[0], prefix, "pause=0") // fetches happybase
	must(t, err)
	var clients []*remora.Client
	for range 4 {
		clients = append(clients, overThrift(t, "hbase+thrift://"+servers[2]+"?pool_size=3&attempts=1&table_prefix="+prefix+"_"),
			overThrift(t, "hbase+thrift2://"+thriftServer(t, 2)+"?pool_size=3&attempts=1&table_prefix="+prefix+"_"))
	}

	together(t, len(servers)+len(clients), func(i int) (err error) {
		if i < len(servers) {
			_, err = happybase(t, "idle", servers[i], prefix, fmt.Sprint("pause=", pause.Seconds()))
			if stock := i == 2; stock && (err == nil || !strings.Contains(err.Error(), "TSocket read 0 bytes")) {
				return fmt.Errorf("happybase on the stock server gave %v, and not a closed socket", err) //nolint:errorlint // it may be nil
			} else if stock {
				return nil
			}
			return err
		}
		i -= len(servers)
		table, ctx := clients[i].Table("t"), t.Context()
		if err := table.Put(ctx, "go", values("d:v=1")); err != nil {
			return err
		}
		switch time.Sleep(pause); i / 2 {
		case 0:
			err = table.Put(ctx, fmt.Sprint("go", i), values("d:v=2"))
		case 1:
			_, err = table.Get(ctx, "go")
		case 2:
			_, err = table.Increment(ctx, "go", "d:n", 1)
		default:
			_, err = table.Count(ctx, hbase.Scan{})
		}
		return err
	})
	equal(t, "rows", scanKeys(t, table, hbase.Scan{}), []string{"first", "go", "go0", "go1", "second"})
	equal(t, "the counter", counter(t, table, "go", "d:n"), 2)
}

func TestHappybaseGetsTheStockAnswers(t *testing.T) {
	needs(t, "2.6", "the stock server that the gateway follows")
	ours := gateways(t)
	runs := [][]string{
		{thriftServer(t, 1)}, {ours[0]}, {ours[1], "transport=framed"},
		{ours[0], "protocol=compact"}, {ours[0], "transport=framed", "protocol=compact"},
		{thriftServer(t, 1), "compat=0.90"}, {ours[0], "compat=0.90"},
	}
	outputs := make([]string, len(runs))
	together(t, len(runs), func(i int) (err error) {
		outputs[i], err = happybase(t, "tour", runs[i][0], tableName(), runs[i][1:]...)
		return err
	})
	if want := "count 1200\n"; !strings.Contains(outputs[0], want) {
		t.Fatalf("the stock server's answers lack %q:\n%s", want, outputs[0])
	}
	for i, stock := range map[int]int{1: 0, 2: 0, 3: 0, 4: 0, 6: 5} {
		equal(t, fmt.Sprint("run ", i), strings.Split(outputs[i], "\n"), strings.Split(outputs[stock], "\n"))
	}
}

// W3.
func TestHappybaseBatchKeepsItsOrder(t *testing.T) {
	for i, addr := range append(gateways(t), thriftServer(t, 1)) {
		prefix, want := tableName(), "{b'd:kept': b'2'}\n"
		if stock := i == 2; stock {
			want = "{}\n"
		}
		createNamed(t, prefix+"_t")
		output, err := happybase(t, "order", addr, prefix)
		must(t, err)
		equal(t, "the replaced rows", output, want+want)
	}
}

// T5.
func TestThriftMismatchSaysWhatToSet(t *testing.T) {
	framed := startStock(t, realhbase.ThriftOptions{API: 2, Flags: []string{"-f", "-c"}})
	defer framed.Kill()
	plain, right := "hbase+thrift://"+thriftServer(t, 1), "hbase+thrift2://"+framed.Addr()
	wrong := [][2]string{
		{plain + "?framed=true", "put framed=false&compact=false"}, {plain + "?compact=true", "put framed=false&compact=false"},
		{plain + "?framed=true&compact=true", "put framed=false&compact=false"},
		{right, "put framed=true&compact=true"}, {right + "?framed=true", "put framed=true&compact=true"}, {right + "?compact=true", "put framed=true&compact=true"},
		{"hbase+thrift2://" + thriftServer(t, 1), "its URL begins hbase+thrift://"}, {"hbase+thrift://" + thriftServer(t, 2), "its URL begins hbase+thrift2://"},
		{"hbase+thrift://" + cluster.ZooKeeper.Addr(), "a Thrift server's port"}, {"hbase+thrift://" + cluster.Master.Addr(), "a Thrift server's port"},
	}
	table := overThrift(t, right+"?framed=true&compact=true").Table(createTable(t))
	fill(t, table, numbered(0, 50_000, 1)) // more than a frame can hold
	must(t, getFilled(t.Context(), table, "0049999"))
	together(t, len(wrong), func(i int) error {
		_, err := thrift.Connect(t.Context(), wrong[i][0])
		if err == nil || !strings.Contains(err.Error(), wrong[i][1]) || errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("%s gave %v", wrong[i][0], err) //nolint:errorlint // it may be nil
		}
		return nil
	})
	if err := table.Put(t.Context(), "r", hbase.Values{"d:v": make([]byte, 3<<20)}); err == nil || !strings.Contains(err.Error(), "max_frame_size_in_mb") {
		t.Errorf("a put past the frame limit gave %v", err)
	}
}
