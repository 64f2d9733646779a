//go:build realhbase

package chaos

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/faultproxy"
	"github.com/remora-hbase/remora/internal/realhbase"
)

const session = 9 * time.Second

// A nemesis makes one fault at a time, and mends it.
type nemesis struct {
	*load
	*rand.Rand
}

type fault struct {
	name string
	// slow faults are left out of three rounds in eight.
	slow bool
	make func(nemesis)
}

var faults = []fault{
	{"kill", true, func(n nemesis) {
		if victim := n.server(); n.IntN(5) > 0 {
			victim.Kill()
			replace(n.t, victim)
		} else {
			must(n.t, cluster.Master.Restart(n.t.Context()))
		}
	}},
	{"freeze", false, func(n nemesis) { n.freeze(n.server(), time.Second+time.Duration(n.Int64N(int64(2*time.Second)))) }},
	{"freeze past the session", true, func(n nemesis) {
		victim := n.server()
		n.freeze(victim, session+2*time.Second)
		select { // it wakes believing that it still holds its regions, and soon aborts
		case <-victim.Exited():
		case <-time.After(2 * time.Second):
		}
		must(n.t, victim.Restart(n.t.Context()))
	}},
	{"ZooKeeper restart", false, func(n nemesis) { must(n.t, cluster.ZooKeeper.Restart(n.t.Context())) }},
	{"move", false, func(n nemesis) {
		n.onRegions(func(regions []realhbase.Region) error { return cluster.Move(regions[n.IntN(len(regions))]) })
	}},
	{"split", true, func(n nemesis) {
		n.onRegions(func(regions []realhbase.Region) error {
			key := keyOf(1 + n.IntN(rows-1))
			if slices.ContainsFunc(regions, func(r realhbase.Region) bool { return r.Start == key }) {
				return fmt.Errorf("a region starts at %s", key)
			}
			return cluster.Split(n.table.Name(), key)
		})
	}},
	{"merge", true, func(n nemesis) {
		n.onRegions(func(regions []realhbase.Region) error {
			i := n.IntN(len(regions) - 1)
			return cluster.Merge(regions[i], regions[i+1])
		})
	}},
	{"lost replies", false, func(n nemesis) { n.onReplies(func() faultproxy.Verdict { return faultproxy.Lose }) }},
	{"late replies", false, func(n nemesis) {
		n.onReplies(func() faultproxy.Verdict {
			time.Sleep(1500 * time.Millisecond)
			return faultproxy.Forward
		})
	}},
	{"cut replies", false, nemesis.cutReplies},
}

// replace starts a region server that was just killed. The master can hang if the new
// process reports at the moment when the old one's session ends, so it comes after.
func replace(t *testing.T, d *realhbase.Daemon) {
	t.Helper()
	time.Sleep(session - time.Second)
	must(t, d.Restart(t.Context()))
}

func (n nemesis) cutReplies() { n.onReplies(func() faultproxy.Verdict { return faultproxy.Cut }) }

func (n nemesis) freeze(d *realhbase.Daemon, length time.Duration) {
	must(n.t, d.Pause())
	time.Sleep(length)
	must(n.t, d.Resume())
}

// onRegions acts once every region is open, and again if that fails.
func (n nemesis) onRegions(act func([]realhbase.Region) error) {
	eventually(n.t, func() error {
		// A starved daemon can lose its session with no help.
		for _, d := range cluster.Daemons() {
			select {
			case <-d.Exited():
				log, _ := d.Log() // only to say why
				n.t.Logf("%s ended by itself: %s", d.Name, regexp.MustCompile(`ABORTING.*`).Find(log))
				must(n.t, d.Restart(n.t.Context()))
			default:
			}
		}
		ctx, cancel := context.WithTimeout(n.t.Context(), 45*time.Second)
		defer cancel()
		if _, err := n.table.Count(ctx, hbase.Scan{}); err != nil {
			n.t.Logf("the cluster is not recovering, so its master is restarted: %v", err)
			return errors.Join(err, cluster.Master.Restart(n.t.Context()))
		}
		regions, err := cluster.Regions(n.table.Name())
		if err != nil {
			return err
		}
		for _, r := range regions {
			if r.Server == nil {
				return fmt.Errorf("the region at %q is not open", r.Start)
			}
		}
		return act(regions)
	})
}

// server picks the holder of some region.
func (n nemesis) server() (d *realhbase.Daemon) {
	n.onRegions(func(regions []realhbase.Region) error {
		d = regions[n.IntN(len(regions))].Server
		return nil
	})
	return d
}

// onReplies gives a fate to some replies of each kind, in turn.
func (n nemesis) onReplies(fate func() faultproxy.Verdict) {
	for method, count := range map[string]int32{"Scan": 1, "Get": 1, "Mutate": 3} {
		var left atomic.Int32
		left.Store(count)
		done := make(chan struct{})
		n.fleet.SetHook(func(e *faultproxy.Exchange) faultproxy.Verdict {
			if e.Method() != method || e.Exception != nil {
				return faultproxy.Forward
			}
			if now := left.Add(-1); now == 0 {
				close(done)
			} else if now < 0 {
				return faultproxy.Forward
			}
			return fate()
		})
		select {
		case <-done:
		case <-time.After(2 * time.Minute):
			n.t.Fatalf("no %s is being answered", method)
		}
	}
	n.fleet.SetHook(nil)
}
