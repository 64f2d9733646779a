//go:build linux

package main

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bench"
	"github.com/remora-hbase/remora/internal/procstat"
	"github.com/remora-hbase/remora/internal/realhbase"
	"github.com/remora-hbase/remora/kerberos"
)

// servers is the cluster, and the state of its table.
type servers struct {
	*realhbase.Cluster
	shape   bench.Shape
	written bool
}

func (p plan) startServers(ctx context.Context) (*servers, error) {
	opts := realhbase.Options{
		Heap: "4g", Optimised: true, Proxied: len(p.rtts) > 0, Site: map[string]string{"zookeeper.session.timeout": "120000"},
		TLS: p.security == "tls", Kerberos: p.security != "" && p.security != "tls",
	}
	if opts.Kerberos {
		opts.Site["hbase.rpc.protection"] = p.security
	}
	cluster, err := realhbase.Start(ctx, opts)
	return &servers{Cluster: cluster}, err
}

func (s *servers) setDelay(rtt time.Duration) {
	for _, proxy := range s.Proxies {
		proxy.SetDelay(rtt)
	}
}

func (s *servers) withClient(ctx context.Context, disableMerging bool, use func(*remora.Client) error) error {
	cfg, err := remora.LoadConfig(s.ConfDir(), "?timeout=5m")
	if err != nil {
		return err
	}
	cfg.Kerberos.Provider, cfg.DisableMerging = kerberos.Provider, disableMerging
	client, err := remora.ConnectConfig(ctx, cfg)
	if err != nil {
		return err
	}
	defer client.Close()
	return use(client)
}

// prepare gives the table a case's shape. A case that only reads finds it all in files.
func (s *servers) prepare(ctx context.Context, c benchCase) error {
	writes := bench.Writes(c.Workload)
	stale := s.shape != c.Shape || s.written && !writes
	if s.shape, s.written = c.Shape, writes; !stale {
		return nil
	}
	return s.withClient(ctx, false, func(client *remora.Client) error {
		if err := admin.New(client).DropTable(ctx, bench.Table); err != nil && !errors.Is(err, hbase.ErrTableNotFound) {
			return err
		}
		return bench.Load(ctx, client, c.Shape)
	})
}

// warm runs a case, as single calls and as Multis, until the servers have stopped compiling.
func (s *servers) warm(ctx context.Context, c benchCase, most time.Duration) error {
	const settled = 100 * time.Millisecond
	c.Callers, c.Warmup, c.Duration = min(max(c.Callers, 4), 64), 0, time.Second
	for end := time.Now().Add(most); time.Now().Before(end); {
		before := procstat.AwaitCompilers(s.PIDs()...)
		for _, alone := range []bool{false, true} {
			if err := s.withClient(ctx, alone, func(client *remora.Client) error {
				_, err := bench.Run(ctx, bench.NewRemora(client, c.Shape), c.Options, io.Discard)
				return err
			}); err != nil {
				return err
			}
		}
		if procstat.AwaitCompilers(s.PIDs()...)-before < settled {
			break
		}
	}
	return nil
}
