package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
)

// work is the part of a command that needs the cluster.
type work func(ctx context.Context, client *remora.Client) error

// once connects and does one operation, all under one deadline.
func (a *app) once(cmd *cobra.Command, w work) error { return a.connect(cmd, true, w) }

// administer is once for work that needs an Admin.
func (a *app) administer(cmd *cobra.Command, w func(context.Context, *admin.Admin) error) error {
	return a.once(cmd, func(ctx context.Context, client *remora.Client) error { return w(ctx, admin.New(client)) })
}

// streaming connects and does work of any length, in which each wait is bounded.
func (a *app) streaming(cmd *cobra.Command, w work) error { return a.connect(cmd, false, w) }

func (a *app) connect(cmd *cobra.Command, oneDeadline bool, w work) error {
	cfg, err := a.clusterConfig(cmd)
	if err != nil {
		return err
	}
	a.started = true
	ctx := cmd.Context()
	if oneDeadline {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, cfg.Timeout)
		defer cancel()
	}
	a.waiting = a.startWaiting()
	defer a.waiting.stop()
	client, release, err := a.client(ctx, cfg)
	if err != nil {
		return withDoctor(err)
	}
	defer release()
	if !oneDeadline {
		a.waiting.stop()
	}
	if err := w(ctx, client); err != nil {
		return a.withHint(cmd, admin.New(client), err)
	}
	return nil
}

// client returns the shell's client, if it has the same settings, or else a new one.
func (a *app) client(ctx context.Context, cfg remora.Config) (_ *remora.Client, release func(), err error) {
	s := a.session
	if s == nil || !s.sameCluster(a.options) {
		client, err := dial(ctx, cfg)
		return client, client.Close, err
	}
	if s.client == nil {
		s.client, err = dial(ctx, cfg)
	}
	return s.client, func() {}, err
}

// clusterConfig is config for a command that needs a cluster.
func (a *app) clusterConfig(cmd *cobra.Command) (remora.Config, error) {
	cfg, err := a.config(cmd)
	if err == nil && !cfg.NamesCluster() {
		err = fmt.Errorf("%w: pass --url hbase+zk://host:2181/hbase or --site hbase-site.xml, or set REMORA_URL or HBASE_CONF_DIR; 'remora dev' starts one to try things on", remora.ErrNoCluster)
	}
	return cfg, err
}

func (a *app) config(cmd *cobra.Command) (remora.Config, error) {
	// An unset shell variable must not send the command to some other cluster.
	for name, value := range map[string]string{"url": a.url, "site": a.site} {
		if cmd.Flags().Changed(name) && strings.TrimSpace(value) == "" {
			return remora.Config{}, fmt.Errorf("--%s is empty", name)
		}
	}
	cfg, err := remora.LoadConfig(a.site, a.url)
	switch {
	case err != nil:
		return cfg, err
	case a.timeout == 0 && !cmd.Flags().Changed("timeout"):
	case a.timeout <= 0:
		return cfg, fmt.Errorf("--timeout %v is not above zero", a.timeout)
	default:
		cfg.Timeout = a.timeout
	}
	return cfg, nil
}
