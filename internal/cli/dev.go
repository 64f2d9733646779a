package cli

import (
	"fmt"
	"net"
	"strings"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/internal/server"
)

func (a *app) devCommand() *cobra.Command {
	var (
		cfg    server.Config
		thrift gatewayOptions
	)
	cmd := &cobra.Command{
		Use:   "dev",
		Short: "Run an HBase in memory, to try things on",
		Long: `Run an HBase in memory, until interrupted. It stores nothing, and has no login.

The first line of output is its URL. Its address answers as ZooKeeper, so Java
and gohbase programs work against it too. The region servers take the ports after.
With --thrift, the second line is the URL of a gateway to it, for happybase.`,
		Args: takes,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, _, err := net.SplitHostPort(cfg.Addr); err != nil {
				return fmt.Errorf("--listen %q is not host:port", cfg.Addr)
			}
			if cfg.Servers < 1 || cfg.Servers > server.MaxServers {
				return fmt.Errorf("--servers %d is not between 1 and %d", cfg.Servers, server.MaxServers)
			}
			a.started = true
			cluster, err := server.Start(cfg)
			if err != nil {
				return fmt.Errorf("%w; choose another address with --listen", err)
			}
			defer cluster.Close()
			announce := func(urls ...string) error {
				if _, err := fmt.Fprintln(a.stdout, strings.Join(urls, "\n")); err != nil {
					return err
				}
				fmt.Fprintf(a.stderr, "This cluster stores nothing: its data is gone when it stops. In another terminal:\n  export REMORA_URL=%s\n", cluster.URL())
				return nil
			}
			if thrift.listen == "" {
				if err = announce(cluster.URL()); err == nil {
					<-cmd.Context().Done()
				}
				return err
			}
			client, err := remora.ConnectConfig(cmd.Context(), remora.Config{ZooKeeper: []string{cluster.Addr()}})
			if err != nil {
				return err
			}
			defer client.Close()
			return a.serveThrift(cmd.Context(), client, thrift, func(url string) error { return announce(cluster.URL(), url) })
		},
	}
	cmd.Flags().StringVar(&cfg.Addr, "listen", "127.0.0.1:2181", "answer as ZooKeeper at this `ADDRESS`; port 0 takes any free one")
	cmd.Flags().IntVar(&cfg.Servers, "servers", 2, "run `N` region servers")
	cmd.Flags().StringVar(&thrift.listen, "thrift", "", "also serve Thrift at this `ADDRESS`, such as 127.0.0.1:9090")
	cmd.Flags().IntVar(&thrift.API, "api", 1, "with --thrift, serve Thrift `N`: 1 or 2")
	return cmd
}
