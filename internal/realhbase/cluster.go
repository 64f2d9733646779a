//go:build unix

// Package realhbase runs Apache HBase on loopback for tests and benchmarks:
// ZooKeeper, a master and two region servers, each a process of its own.
package realhbase

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/remora-hbase/remora/internal/faultproxy"
)

const (
	loopback      = "127.0.0.1"
	proxyHost     = "127.0.0.2"
	regionServers = 2
)

//go:embed java/*.java
var javaSources embed.FS

//go:embed java1/*.java
var java1Sources embed.FS

// Options adjust a Cluster. The zero value suits tests.
type Options struct {
	// Release is one of Releases. The default is Version. On HBase 1, Java has only
	// the commands of java1/Control.java, and there is no gate.
	Release string
	// Heap is each region server's heap, as the JVM spells it. The default is "1g".
	Heap string
	// Optimised turns on the region servers' optimising compiler, which a benchmark
	// needs. It takes minutes of CPU to pay off.
	Optimised bool
	// Site adds to or overrides the servers' hbase-site.xml.
	Site map[string]string
	// Proxied makes the region servers advertise 127.0.0.2, where
	// Cluster.Proxies listen, so that every client goes through them.
	Proxied bool
	// HDFS stores the data on one node of it. Unlike local files, that fences a
	// server which wakes after its ZooKeeper session has ended.
	HDFS bool
	// Kerberos requires a login from Cluster.KDC, at any protection, and enforces ACLs.
	Kerberos bool
	// TLS requires TLS, and a client certificate from Cluster.PKI. It needs HBase 2.6.
	TLS bool
	// OneServer starts one region server in place of two.
	OneServer bool
}

// A Cluster is a running HBase. Its methods act through the Java client, so
// they do not depend on the code under test.
type Cluster struct {
	ZooKeeper, Master *Daemon
	RegionServers     []*Daemon
	// Proxies are in front of RegionServers, if Options.Proxied was set.
	Proxies []*faultproxy.Proxy
	// Dir holds the configuration, data and logs until Stop.
	Dir string
	// Release is the servers'.
	Release string
	// KDC and PKI are set if Options.Kerberos and Options.TLS were. Either way, the
	// site file in ConfDir has all that a client needs.
	KDC *KDC
	PKI *PKI

	tools          toolchain
	java           javaClient
	hdfs, standbys []*Daemon
}

// Start returns a cluster that is ready to serve. On Linux its processes end
// with this one even if Stop is never called.
func Start(ctx context.Context, opts Options) (_ *Cluster, err error) {
	c := &Cluster{Release: cmp.Or(opts.Release, Version)}
	if c.tools, err = c.toolchain(ctx); err != nil {
		return nil, err
	}
	if c.Dir, err = os.MkdirTemp("", "realhbase-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			c.Stop()
		}
	}()
	if err := c.plan(ctx, opts); err != nil {
		return nil, err
	}
	if err := c.startHDFS(ctx); err != nil {
		return nil, err
	}
	if err := startAll(c.ZooKeeper, c.Master); err != nil {
		return nil, err
	}
	// A region server that starts before the master has made its znodes may never learn where
	// meta is. It then cannot serve as a registry, and on HBase 3 its chores hang.
	if c.AtLeast("2.5") {
		if err := c.Master.await(ctx, "Registered as active master"); err != nil {
			return nil, err
		}
	}
	if err := startAll(c.RegionServers...); err != nil {
		return nil, err
	}
	// The master is last, since it would wait for a server that has failed.
	if err := awaitAll(ctx, append(slices.Clone(c.RegionServers), c.ZooKeeper, c.Master)...); err != nil {
		return nil, err
	}
	return c, nil
}

func startAll(daemons ...*Daemon) error {
	for _, d := range daemons {
		if err := d.start(); err != nil {
			return err
		}
	}
	return nil
}

func awaitAll(ctx context.Context, daemons ...*Daemon) error {
	for _, d := range daemons {
		if err := d.await(ctx, d.readyLine); err != nil {
			return err
		}
	}
	return nil
}

// A process starts faster, and takes less from others, without the optimising compiler.
const quickJIT, smallGC = "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"

// jvm plans a process of the cluster's JDK, with its configuration on the class path.
func (c *Cluster) jvm(classpath, name string, port int, ready string, args ...string) *Daemon {
	flags := javaFlags()
	if c.KDC != nil {
		flags = append(flags, "-Djava.security.krb5.conf="+c.KDC.Conf)
	}
	return &Daemon{
		Name: name, Host: "localhost", Port: port, readyLine: ready, log: filepath.Join(c.Dir, name+".log"),
		program: c.tools.java, args: slices.Concat(flags, []string{"-cp", c.ConfDir() + ":" + classpath}, args),
	}
}

// server is jvm with the servers' own jars.
func (c *Cluster) server(name string, port int, ready string, args ...string) *Daemon {
	return c.jvm(c.tools.servers, name, port, ready, args...)
}

// planSecurity returns the settings of whichever kinds are asked for.
func (c *Cluster) planSecurity(ctx context.Context, opts Options) (site map[string]string, err error) {
	if site = map[string]string{}; opts.Kerberos {
		site, err = c.planKerberos(ctx)
	}
	if opts.TLS && err == nil {
		var more map[string]string
		more, err = c.planTLS()
		maps.Copy(site, more)
	}
	return site, err
}

// plan gives each daemon its ports, its command line and its configuration.
func (c *Cluster) plan(ctx context.Context, opts Options) error {
	security, err := c.planSecurity(ctx, opts)
	if err != nil {
		return err
	}
	ports, err := freePorts(3 + 2*regionServers)
	if err != nil {
		return err
	}
	c.ZooKeeper = c.server("zookeeper", ports[0], "binding to port", "-Xmx256m", quickJIT, smallGC,
		"org.apache.zookeeper.server.ZooKeeperServerMain", filepath.Join(c.ConfDir(), "zoo.cfg"))
	c.ZooKeeper.Host = loopback
	c.Master = c.server("master", ports[1], "Master has completed initialization", "-Xmx1g", quickJIT, smallGC,
		"org.apache.hadoop.hbase.master.HMaster", "-Dzookeeper.session.timeout=600000", "start") // only a test is to end it
	c.java.daemon = c.jvm(c.tools.control, "client", 0, "", "-Xmx1g", quickJIT, smallGC, "Control")

	host := "localhost"
	if opts.Proxied {
		host = proxyHost
	}
	jit := quickJIT
	if opts.Optimised {
		jit = "-XX:+TieredCompilation"
	}
	for i := range regionServers {
		if i > 0 && opts.OneServer {
			break
		}
		port, infoPort := ports[2+2*i], ports[3+2*i]
		d := c.server(fmt.Sprint("regionserver", i+1), port, "Serving as", "-Xmx"+cmp.Or(opts.Heap, "1g"), jit,
			"org.apache.hadoop.hbase.regionserver.HRegionServer",
			fmt.Sprint("-Dhbase.regionserver.port=", port), fmt.Sprint("-Dhbase.regionserver.info.port=", infoPort),
			"-Dhbase.unsafe.regionserver.hostname="+host, "-Dhbase.regionserver.hostname="+host, "start")
		d.Host, d.infoPort = host, infoPort
		c.RegionServers = append(c.RegionServers, d)
		if opts.Proxied {
			p, err := faultproxy.Listen(d.Addr(), d.ListenAddr())
			if err != nil {
				return err
			}
			c.Proxies = append(c.Proxies, p)
		}
	}
	site := c.site()
	if opts.HDFS {
		maps.Copy(site, c.planHDFS(ports[len(ports)-1]))
	}
	maps.Copy(site, security)
	maps.Copy(site, opts.Site)
	return c.writeConf(site)
}

// freePorts picks ports below the ephemeral range, so that no outgoing
// connection takes one while its daemon is starting or down.
func freePorts(n int) ([]int, error) {
	var ports []int
	for _, offset := range rand.Perm(12000) {
		port := 20000 + offset
		l, err := new(net.ListenConfig).Listen(context.Background(), "tcp", net.JoinHostPort(loopback, strconv.Itoa(port)))
		if err != nil {
			continue
		}
		l.Close()
		if ports = append(ports, port); len(ports) == n {
			return ports, nil
		}
	}
	return nil, errors.New("no free loopback ports")
}

// Daemons returns ZooKeeper, the master and the region servers.
func (c *Cluster) Daemons() []*Daemon {
	return append([]*Daemon{c.ZooKeeper, c.Master}, c.RegionServers...)
}

// StartStandby starts a second master, which waits for the first to fail. Each setting
// is -Dkey=value.
func (c *Cluster) StartStandby(ctx context.Context, settings ...string) (*Daemon, error) {
	ports, err := freePorts(1)
	if err != nil {
		return nil, err
	}
	args := c.Master.args
	d := &Daemon{
		Name: "standby", Host: c.Master.Host, Port: ports[0], readyLine: "Another master is the active master", log: filepath.Join(c.Dir, "standby.log"),
		program: c.Master.program, args: slices.Insert(slices.Clone(args), len(args)-1, append(settings, fmt.Sprint("-Dhbase.master.port=", ports[0]))...),
	}
	c.standbys = append(c.standbys, d)
	return d, d.Restart(ctx)
}

// URL names the cluster by its ZooKeeper.
func (c *Cluster) URL() string { return "hbase+zk://" + c.ZooKeeper.Addr() + "/hbase" }

// RegistryURL names the cluster by its RPC registry.
func (c *Cluster) RegistryURL() string { return "hbase+rpc://" + c.Master.Addr() }

// ConfDir returns the folder that holds hbase-site.xml.
func (c *Cluster) ConfDir() string { return filepath.Join(c.Dir, "conf") }

// Stop kills every process and removes the cluster's files.
func (c *Cluster) Stop() {
	for _, d := range slices.Concat(c.Daemons(), c.hdfs, c.standbys, []*Daemon{c.java.daemon}) {
		if d != nil {
			d.Kill()
		}
	}
	for _, p := range c.Proxies {
		p.Close()
	}
	if c.KDC != nil {
		c.KDC.Kill()
	}
	os.RemoveAll(c.Dir)
}
