//go:build realhbase

package chaos

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"go.uber.org/goleak"
	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/internal/faultproxy"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/realhbase"
	"github.com/remora-hbase/remora/internal/wire"
)

var (
	long = flag.Bool("long", false, "make over 200 faults, 15 or more of each kind, and hold calls to their deadlines within 100 ms")
	seed = flag.Uint64("seed", 1, "the seed of the faults")

	cluster *realhbase.Cluster
)

func TestMain(m *testing.M) {
	var err error
	cluster, err = realhbase.Start(context.Background(), realhbase.Options{HDFS: true, Site: map[string]string{
		"zookeeper.session.timeout": fmt.Sprint(session.Milliseconds()),
		"hbase.rpc.timeout":         "5000",
		"hbase.client.pause":        "20",
	}})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer cluster.Stop()
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, check func() error) {
	t.Helper()
	err := check()
	for end := time.Now().Add(3 * time.Minute); err != nil && time.Now().Before(end); err = check() {
		time.Sleep(200 * time.Millisecond)
	}
	must(t, err)
}

// The suite has to notice a client that is broken.
func TestChaosCatchesSabotage(t *testing.T) {
	sabotaged := func(edit faultproxy.Edit) *load {
		l := startLoad(t, edit)
		for range 10 {
			nemesis{load: l}.cutReplies()
			time.Sleep(100 * time.Millisecond)
		}
		l.finish()
		return l
	}
	// Each copy of an increment is given another nonce.
	l := sabotaged(func(method string, param []byte) {
		var m pb.MutateRequest
		if method == "Mutate" && proto.Unmarshal(param, &m) == nil && m.NonceGroup != nil {
			*m.NonceGroup ^= rand.Uint64N(1 << 20)
			copy(param, wire.Marshal(&m))
		}
	})
	if len(l.violations()) == 0 {
		t.Error("broken nonces went unnoticed")
	}
	// A scan resumes a row too late. It starts at its last key and a zero byte.
	l = sabotaged(func(method string, param []byte) {
		var m pb.ScanRequest
		if method == "Scan" && proto.Unmarshal(param, &m) == nil && bytes.HasSuffix(m.GetScan().GetStartRow(), []byte{0}) {
			m.Scan.StartRow[len(m.Scan.StartRow)-2]++
			copy(param, wire.Marshal(&m))
		}
	})
	if len(l.wrongScans) == 0 {
		t.Error("broken scan resumption went unnoticed")
	}
}

func TestChaos(t *testing.T) {
	// A busy machine can hold up any process for a moment, so the short run looks
	// only for a deadline that was ignored.
	rounds, slack := 1, 2*time.Second
	if *long {
		rounds, slack = 24, 100*time.Millisecond
	}
	leaks := []goleak.Option{goleak.IgnoreCurrent(), goleak.IgnoreAnyFunction("github.com/remora-hbase/remora/internal/realhbase.(*Daemon).spawn.func1")}
	l := startLoad(t, nil)
	n := nemesis{l, rand.New(rand.NewPCG(*seed, 0))}
	made := 0
	for round := range rounds {
		for _, i := range n.Perm(len(faults)) {
			if faults[i].slow && round%8 >= 5 {
				continue
			}
			made++
			start, calls, failures := time.Now(), l.calls.Load(), l.failures.Load()
			faults[i].make(n)
			time.Sleep(200 * time.Millisecond)
			n.server() // waits until every region is open
			calls, failures = l.calls.Load()-calls, l.failures.Load()-failures
			if t.Logf("%s: %v, %d calls, %d failed", faults[i].name, time.Since(start).Round(100*time.Millisecond), calls, failures); calls == 0 {
				t.Error("no call met the fault")
			}
		}
	}
	l.finish()

	calls, failures, latest := l.calls.Load(), l.failures.Load(), time.Duration(l.latest.Load())
	t.Logf("%d faults; %d calls, of which %d were scans; %d failed, %d of them with an unknown outcome; at most %v past a deadline",
		made, calls, l.scans.Load(), failures, l.unknown.Load(), latest)
	if failures*20 > calls || latest > slack {
		t.Error("under 95% of calls succeeded, or one passed its deadline")
	}
	for _, wrong := range append(l.violations(), l.wrongScans...) {
		t.Error(wrong)
	}
	goleak.VerifyNone(t, leaks...)
}
