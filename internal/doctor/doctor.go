// Package doctor walks the path of a call through a cluster, one step at a time, and
// says what to change where a step fails. It writes nothing.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
)

// A Verdict is the outcome of a step.
type Verdict string

// The verdicts. A warning is of something that calls can work around.
const (
	Passed  Verdict = "ok"
	Warning Verdict = "warn"
	Failed  Verdict = "fail"
)

// A Finding is what one step found.
type Finding struct {
	Step, Target string
	Verdict      Verdict
	Took         time.Duration
	// Detail is what was seen, and Fix what to do about it.
	Detail, Fix string
}

func passed(detail string) Finding      { return Finding{Verdict: Passed, Detail: detail} }
func warned(detail, fix string) Finding { return Finding{Verdict: Warning, Detail: detail, Fix: fix} }
func failed(detail, fix string) Finding { return Finding{Verdict: Failed, Detail: detail, Fix: fix} }

// A Patient is a cluster, as a client would reach it.
type Patient struct {
	// Config reads the configuration, and Connect uses it.
	Config  func() (remora.Config, error)
	Connect func(context.Context, remora.Config) (*remora.Client, error)
	// Tables are those whose regions are checked, and which are read. None means that
	// all are checked and one is read.
	Tables []string
	// Patience bounds each step.
	Patience time.Duration
}

// An exam is one run. Its steps run in order, and later ones use what earlier ones learned.
type exam struct {
	Patient
	ctx    context.Context
	report func(Finding)

	cfg remora.Config
	// client knows tables by the cluster's names, and so has no table prefix.
	client *remora.Client
	tables []*table
	status hbase.ClusterStatus
}

// Examine reports each step as it ends, and stops at one that the rest depend on.
func Examine(ctx context.Context, p Patient, report func(Finding)) {
	e := &exam{Patient: p, ctx: ctx, report: report}
	defer func() {
		if e.client != nil {
			e.client.Close()
		}
	}()
	if !e.step("configuration", "", e.configure) {
		return
	}
	if len(e.cfg.Thrift.Servers) > 0 {
		e.examineThrift()
		return
	}
	if !e.getTicket() || !e.findCluster() || !e.reachMeta() || !e.step("login", "", e.logIn) || !e.checkRegions() {
		return
	}
	hasMaster := e.step("master", "", e.askMaster)
	e.checkServers()
	if hasMaster && len(e.status.Servers) > 0 {
		e.tell(e.timed("clock", "", 0, e.compareClocks))
	}
	e.readTables()
}

// A check is the work of a step.
type check func(context.Context) Finding

// step runs a check, reports it, and returns whether it did not fail.
func (e *exam) step(name, target string, c check) bool {
	return e.tell(e.timed(name, target, e.Patience, c))
}

// timed runs a check. With no patience it bounds itself.
func (e *exam) timed(name, target string, patience time.Duration, c check) Finding {
	ctx, start := e.ctx, time.Now()
	if patience > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	f := c(ctx)
	f.Step, f.Target, f.Took = cmp.Or(f.Step, name), cmp.Or(f.Target, target), time.Since(start)
	return f
}

func (e *exam) tell(f Finding) bool {
	if e.ctx.Err() != nil { // an interrupted step has found nothing
		return false
	}
	e.report(f)
	return f.Verdict != Failed
}

// maxAtOnce is how many servers are checked together.
const maxAtOnce = 32

// each checks several targets at once, and passes on their findings in order.
func (e *exam) each(name string, targets []string, c func(ctx context.Context, target string) Finding, take func(Finding)) {
	findings, turns := make([]chan Finding, len(targets)), make(chan struct{}, maxAtOnce)
	for i, target := range targets {
		findings[i] = make(chan Finding, 1)
		go func() {
			turns <- struct{}{}
			defer func() { <-turns }()
			findings[i] <- e.timed(name, target, e.Patience, func(ctx context.Context) Finding { return c(ctx, target) })
		}()
	}
	for _, f := range findings {
		take(<-f)
	}
}

// anyOf checks targets of which a call needs only one, and returns those that passed.
func (e *exam) anyOf(name string, targets []string, c func(context.Context, string) Finding) (good []string) {
	var findings []Finding
	e.each(name, targets, c, func(f Finding) {
		if findings = append(findings, f); f.Verdict != Failed {
			good = append(good, targets[len(findings)-1])
		}
	})
	for _, f := range findings {
		if f.Verdict == Failed && len(good) > 0 {
			f.Verdict = Warning
		}
		e.tell(f)
	}
	return good
}

func (e *exam) configure(context.Context) Finding {
	cfg, err := e.Config()
	if err != nil {
		return misconfigured(err)
	}
	// A step is to end with its real cause, and not to wait for a table to warm.
	if e.cfg, e.cfg.Warm = cfg, nil; cfg.Dial == nil {
		e.cfg.Dial = new(net.Dialer).DialContext
	}
	e.cfg.Attempts, e.cfg.ZooKeeperAttempts, e.cfg.Timeout = 3, 1, e.Patience
	security := map[bool]string{true: ", with TLS"}[cfg.TLS.Enabled] + map[bool]string{true: ", with Kerberos"}[cfg.Kerberos.Enabled]
	switch {
	case len(cfg.Thrift.Servers) > 0:
		return passed(fmt.Sprintf("Thrift %d at %s", cfg.Thrift.API, strings.Join(cfg.Thrift.Servers, ", ")))
	case len(cfg.Registry) > 0:
		return passed("the RPC registry at " + strings.Join(cfg.Registry, ", ") + security)
	}
	return passed(fmt.Sprintf("ZooKeeper at %s, under %s", strings.Join(cfg.ZooKeeper, ", "), cfg.ZNode) + security)
}

func misconfigured(err error) Finding {
	f := failed(err.Error(), "correct the setting that this names. It comes from --url, --site, HBASE_CONF_DIR or a variable that begins REMORA_.")
	f.Step = "configuration"
	return f
}

// resolveSeeds returns the addresses whose hosts have any.
func (e *exam) resolveSeeds(addrs []string) []string {
	var hosts []string
	for _, addr := range addrs {
		if host := hostOf(addr); !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	known := e.anyOf("dns", hosts, func(ctx context.Context, host string) Finding {
		if net.ParseIP(host) != nil {
			return passed("an address, which needs no lookup")
		}
		ips, err := net.DefaultResolver.LookupHost(ctx, host)
		if err != nil {
			return failed(err.Error(), "correct the name in the URL or in hbase-site.xml, or add it to DNS or to this machine's hosts file.")
		}
		return passed(strings.Join(ips, ", "))
	})
	return slices.DeleteFunc(slices.Clone(addrs), func(addr string) bool { return !slices.Contains(known, hostOf(addr)) })
}

func hostOf(addr string) string {
	host, _, _ := net.SplitHostPort(addr) // every address here has a port
	return host
}

// some lists the first few of many names.
func some(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
