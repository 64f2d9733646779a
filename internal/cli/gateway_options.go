package cli

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/remora-hbase/remora/gateway"
	"github.com/remora-hbase/remora/internal/siteconf"
)

type gatewayOptions struct {
	gateway.Config
	listen, metrics     string
	drain               time.Duration
	cert, key, clientCA string
	// These are the stock server's.
	bind, port, infoPort string
}

func (o *gatewayOptions) declare(flags *pflag.FlagSet) {
	flags.StringVar(&o.listen, "listen", "127.0.0.1:9090", "serve at this `ADDRESS`; port 0 takes any free one")
	flags.IntVar(&o.API, "api", 1, "serve Thrift `N`: 1, as happybase speaks, or 2")
	flags.BoolVar(&o.ReadOnly, "readonly", false, "refuse every change to rows, tables and namespaces")
	flags.StringVar(&o.metrics, "metrics", "", "serve /metrics, /healthz and /readyz at this `ADDRESS`")
	flags.DurationVar(&o.drain, "drain", 25*time.Second, "how long calls and scans have to finish after SIGTERM")
	flags.StringVar(&o.cert, "tls-cert", "", "require TLS, with the certificate in this PEM `FILE`")
	flags.StringVar(&o.key, "tls-key", "", "the PEM `FILE` of its key, if that is apart")
	flags.StringVar(&o.clientCA, "tls-client-ca", "", "admit only clients with a certificate from a CA in this PEM `FILE`")

	flags.IntVar(&o.MaxConnections, "max-connections", 0, "the most clients (default 16384)")
	flags.IntVar(&o.MaxRequestSize, "max-request-size", 0, "the most `BYTES` in a request (default 256 MiB)")
	flags.IntVar(&o.MaxElements, "max-elements", 0, "the most entries in a request's lists (default 4000000)")
	flags.IntVar(&o.MaxBuffered, "max-buffered", 0, "the most `BYTES` that calls and scanners hold (default 1 GiB)")
	flags.IntVar(&o.MaxScanners, "max-scanners", 0, "the most open scanners (default 10000)")
	flags.DurationVar(&o.ScannerIdle, "scanner-idle", 0, "how long an unused scanner is kept (default 30m)")
	flags.DurationVar(&o.Stall, "stall", 0, "how long a message that has begun can stall (default 10s)")

	flags.StringVarP(&o.bind, "bind", "b", "", "the `HOST` of --listen")
	flags.StringVarP(&o.port, "port", "p", "", "the `PORT` of --listen")
	flags.StringVar(&o.infoPort, "infoport", "", "the `PORT` of --metrics, on loopback; a negative one is none")
	// The rest are accepted so that a start script needs no other change.
	for _, names := range []string{"framed f", "compact c", "threadpool ", "hsha ", "nonblocking ", "threadedselector ", "selector "} {
		long, short, _ := strings.Cut(names, " ")
		flags.VarPF(new(unneeded), long, short, "").NoOptDefVal = "true"
	}
	for _, names := range []string{"minWorkers m", "workers w", "queue q", "keepAliveSec k", "readTimeout t", "selectors s", "callQueueSize "} {
		long, short, _ := strings.Cut(names, " ")
		flags.VarP(new(unneeded), long, short, "")
	}
	flags.VisitAll(func(f *pflag.Flag) { f.Hidden = f.Usage == "" })
}

// An unneeded is a flag that takes any value, and does nothing.
type unneeded struct{}

func (unneeded) Set(string) error { return nil }
func (unneeded) String() string   { return "" }
func (unneeded) Type() string     { return "" }

func (o *gatewayOptions) parse(cmd *cobra.Command, args []string) (help bool, _ error) {
	flags := cmd.Flags()
	flags.AddFlagSet(cmd.InheritedFlags())
	for i, arg := range args {
		name, dashed := strings.CutPrefix(arg, "-")
		switch {
		case arg == "-ro":
			args[i] = "--readonly"
		case dashed && len(name) > 1 && flags.Lookup(name) != nil:
			args[i] = "-" + arg
		case i > 0 && args[i-1] == "--infoport":
			args[i] = strings.Replace(arg, `\x2D`, "-", 1) // undoes shieldNumbers
		}
	}
	if err := flags.Parse(args); err != nil {
		return false, suggestFlag(cmd, err)
	}
	if rest := flags.Args(); len(rest) > 0 && !slices.Equal(rest, []string{"start"}) {
		return false, fmt.Errorf("unexpected argument %q; a gateway is stopped with SIGTERM", rest[len(rest)-1])
	}
	return flags.GetBool("help")
}

// settle fills in what the flags leave unsaid from the site file, if there is one.
func (o *gatewayOptions) settle(cmd *cobra.Command, sitePath string) error {
	site, err := siteconf.Find(sitePath)
	if err != nil {
		return err
	}
	var faults []error
	get := func(key string) string {
		value, err := site.Get(key)
		faults = append(faults, err)
		return value
	}
	on := func(key string) bool { return strings.EqualFold(get(key), "true") }
	const regionServer, thrift = "hbase.regionserver.thrift.", "hbase.thrift."

	host, port, err := net.SplitHostPort(o.listen)
	if err != nil {
		return fmt.Errorf("--listen %q is not host:port", o.listen)
	}
	if !cmd.Flags().Changed("listen") {
		host, port = cmp.Or(get(regionServer+"ipaddress"), host), cmp.Or(get(regionServer+"port"), port)
	}
	o.listen = net.JoinHostPort(cmp.Or(o.bind, host), cmp.Or(o.port, port))
	if port := cmp.Or(o.infoPort, get(thrift+"info.port")); o.metrics == "" && port != "" && !strings.HasPrefix(port, "-") {
		o.metrics = net.JoinHostPort(cmp.Or(get(thrift+"info.bindAddress"), "127.0.0.1"), port)
	}
	if !cmd.Flags().Changed("readonly") {
		o.ReadOnly = on(thrift + "readonly")
	}
	if key := regionServer + "framed.max_frame_size_in_mb"; o.MaxRequestSize == 0 && get(key) != "" {
		// The stock limit is for frames alone, so here it can only raise that on every request.
		if megabytes, err := strconv.ParseUint(get(key), 10, 11); err != nil {
			faults = append(faults, fmt.Errorf("%s is %q, not a number up to 2047", key, get(key)))
		} else if megabytes > 256 {
			o.MaxRequestSize = int(megabytes) << 20
		}
	}

	// What the stock server would demand of its clients is never dropped in silence.
	switch {
	case on(regionServer + "http"):
		faults = append(faults, errors.New(regionServer+"http is set, and the gateway does not serve Thrift over HTTP"))
	case get(thrift+"security.qop") != "" && o.clientCA == "":
		faults = append(faults, errors.New(thrift+"security.qop is set, and the gateway has no SASL: admit clients with --tls-client-ca, or remove the key"))
	case on(thrift+"ssl.enabled") && o.cert == "":
		faults = append(faults, errors.New(thrift+"ssl.enabled is set: give the certificate with --tls-cert"))
	}
	if err := cmp.Or(faults...); err != nil {
		return fmt.Errorf("%s: %w", site.Path, err)
	}
	o.TLS, err = o.loadTLS()
	return err
}

func (o *gatewayOptions) loadTLS() (*tls.Config, error) {
	if o.cert == "" {
		if o.key+o.clientCA != "" {
			return nil, errors.New("--tls-key and --tls-client-ca need --tls-cert")
		}
		return nil, nil
	}
	load := func(*tls.ClientHelloInfo) (*tls.Config, error) {
		pair, err := tls.LoadX509KeyPair(o.cert, cmp.Or(o.key, o.cert))
		if err != nil {
			return nil, fmt.Errorf("--tls-cert: %w", err)
		}
		cfg := &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
		if o.clientCA != "" {
			text, err := os.ReadFile(o.clientCA)
			if cfg.ClientAuth, cfg.ClientCAs = tls.RequireAndVerifyClientCert, x509.NewCertPool(); err != nil || !cfg.ClientCAs.AppendCertsFromPEM(text) {
				return nil, fmt.Errorf("--tls-client-ca: %w", cmp.Or(err, fmt.Errorf("%s holds no PEM certificate", o.clientCA)))
			}
		}
		return cfg, nil
	}
	// The files are read for each client, so renewing them needs no restart.
	_, err := load(nil)
	return &tls.Config{GetConfigForClient: load}, err
}
