//go:build unix

// Command realhbase runs a real HBase on loopback. With no arguments it prints
// the cluster's URL and runs until interrupted. Otherwise it runs its arguments
// as a command, with REMORA_URL set, and stops the cluster when that ends. For a
// secure cluster it sets HBASE_CONF_DIR too.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"github.com/remora-hbase/remora/internal/realhbase"
)

func main() {
	var opts realhbase.Options
	flag.StringVar(&opts.Heap, "heap", "1g", "heap of each region server")
	flag.BoolVar(&opts.Optimised, "optimised", false, "run the region servers with the optimising compiler")
	flag.StringVar(&opts.Release, "release", realhbase.Version, "HBase release: "+strings.Join(realhbase.Releases, ", "))
	flag.BoolVar(&opts.Kerberos, "kerberos", false, "require Kerberos, and enforce ACLs")
	flag.BoolVar(&opts.TLS, "tls", false, "require mutual TLS")
	rtt := flag.Duration("rtt", 0, "round-trip time to add in front of the region servers")
	flag.Parse()
	opts.Proxied = *rtt > 0

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	cluster, err := realhbase.Start(ctx, opts)
	if err == nil {
		for _, p := range cluster.Proxies {
			p.SetDelay(*rtt)
		}
		err = use(ctx, cluster, flag.Args())
		cluster.Stop()
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "realhbase:", err)
		os.Exit(1)
	}
}

func use(ctx context.Context, cluster *realhbase.Cluster, command []string) error {
	if len(command) == 0 {
		fmt.Println(cluster.URL())
		fmt.Fprintf(os.Stderr, "HBase %s is up; its configuration and logs are in %s\n", cluster.Release, cluster.Dir)
		<-ctx.Done()
		return nil
	}
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = append(os.Environ(), "REMORA_URL="+cluster.URL())
	if cluster.KDC != nil || cluster.PKI != nil {
		cmd.Env = append(cmd.Env, "HBASE_CONF_DIR="+cluster.ConfDir())
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}
