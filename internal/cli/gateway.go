package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/gateway"
	"github.com/remora-hbase/remora/hbase"
)

func (a *app) gatewayCommand() *cobra.Command {
	var o gatewayOptions
	cmd := &cobra.Command{
		Use:   "gateway [start]",
		Short: "Serve HBase's Thrift API, for happybase and others",
		Long: `Serve HBase's Thrift API in place of the stock Thrift server, until interrupted.

One port takes buffered and framed clients, binary and compact, and never closes
one for being idle. The first line of output is its URL. Thrift has no login:
whoever can connect acts as the gateway's user.

It reads the stock server's keys in hbase-site.xml, and takes its flags. Those for
threads, frames and the protocol are not needed, and change nothing.`,
		// The stock server's long flags have one dash, so they are respelt before parsing.
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if help, err := o.parse(cmd, args); err != nil {
				return err
			} else if help {
				return cmd.Help()
			}
			if _, err := a.config(cmd); err != nil {
				return err
			}
			if err := o.settle(cmd, a.site); err != nil {
				return err
			}
			// Memory that is never touched takes no room, and spaces out the collections of a
			// small heap, which would otherwise take a fifth of the CPU.
			defer runtime.KeepAlive(make([]byte, 16<<20))
			return a.streaming(cmd, func(ctx context.Context, client *remora.Client) error {
				return a.serveThrift(ctx, client, o, func(url string) error {
					_, err := fmt.Fprintln(a.stdout, url)
					return err
				})
			})
		},
	}
	o.declare(cmd.Flags())
	return cmd
}

// serveThrift runs a gateway until the context ends, and then drains it.
func (a *app) serveThrift(ctx context.Context, client *remora.Client, o gatewayOptions, ready func(url string) error) error {
	a.waiting.stop()
	log := slog.New(slog.NewTextHandler(a.stderr, nil))
	o.Logger = log
	g, err := gateway.New(client, o.Config)
	if err != nil {
		return fmt.Errorf("%w: %w", hbase.ErrInvalid, err)
	}
	defer g.Close()
	l, err := new(net.ListenConfig).Listen(ctx, "tcp", o.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address", err)
	}
	defer l.Close()
	if !l.Addr().(*net.TCPAddr).IP.IsLoopback() && o.clientCA == "" {
		log.Warn("whoever can reach this address acts as the gateway's user; see --tls-client-ca and --readonly", "address", l.Addr())
	}
	failed := make(chan error, 2)
	if o.metrics != "" {
		l, err := new(net.ListenConfig).Listen(ctx, "tcp", o.metrics)
		if err != nil {
			return fmt.Errorf("%w; choose another address with --metrics", err)
		}
		web := &http.Server{Handler: g.Handler(), ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
		defer web.Close()
		go func() { failed <- web.Serve(l) }()
		log.Info("serving /metrics, /healthz and /readyz", "url", "http://"+l.Addr().String())
	}
	go func() { failed <- g.Serve(l) }()
	if err := ready(map[bool]string{false: "hbase+thrift://", true: "hbase+thrift2://"}[o.API == 2] + l.Addr().String()); err != nil {
		return err
	}
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), o.drain)
	defer cancel()
	if err := g.Shutdown(ctx); err != nil && o.drain > 0 {
		log.Warn("closed the clients that had not finished", "after", o.drain)
	}
	return nil
}
