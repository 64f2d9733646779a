//go:build unix

package realhbase

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ThriftOptions adjust a stock Thrift server.
type ThriftOptions struct {
	// API is 1 or 2.
	API int
	// Flags are the server's own, such as -f for frames.
	Flags []string
	// Idle is how long it keeps an idle socket, if not its default of a minute.
	Idle time.Duration
	// Optimised is as in Options.
	Optimised bool
}

// ThriftRelease returns the release of the cluster's stock Thrift servers.
func (c *Cluster) ThriftRelease() string {
	if c.Release == Version {
		return "2.6.1"
	}
	return c.Release
}

// StartThrift starts a stock Thrift server in front of the cluster. It ends with Stop, if
// not sooner.
func (c *Cluster) StartThrift(ctx context.Context, opts ThriftOptions) (*Daemon, error) {
	jars, err := jars(ctx, "hbase-thrift", c.ThriftRelease())
	if err != nil {
		return nil, err
	}
	ports, err := freePorts(1)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprint("thrift", ports[0])
	if opts.Idle > 0 {
		// The servers take this only from a site file, so each gets a folder ahead of the cluster's.
		site, err := os.ReadFile(filepath.Join(c.ConfDir(), "hbase-site.xml"))
		if err != nil {
			return nil, err
		}
		idle := fmt.Sprintf("<property><name>hbase.thrift.server.socket.read.timeout</name><value>%d</value></property></configuration>", opts.Idle.Milliseconds())
		if err := os.Mkdir(filepath.Join(c.Dir, name), 0o750); err != nil {
			return nil, err
		}
		if err := os.WriteFile(filepath.Join(c.Dir, name, "hbase-site.xml"), []byte(strings.Replace(string(site), "</configuration>", idle, 1)), 0o600); err != nil {
			return nil, err
		}
	}
	jvm, class := []string{"-Xmx1g", quickJIT, smallGC}, "org.apache.hadoop.hbase.thrift.ThriftServer"
	if opts.Optimised {
		jvm = jvm[:1]
	}
	if opts.API == 2 {
		class = "org.apache.hadoop.hbase.thrift2.ThriftServer"
	}
	d := c.jvm(jars, name, ports[0], ":"+strconv.Itoa(ports[0]), slices.Concat(
		jvm, []string{class, "-b", loopback, "-p", strconv.Itoa(ports[0]), "--infoport", "-1"}, opts.Flags, []string{"start"})...)
	classpath := &d.args[slices.Index(d.args, "-cp")+1]
	d.Host, *classpath = loopback, filepath.Join(c.Dir, name)+":"+*classpath
	c.standbys = append(c.standbys, d)
	return d, d.Restart(ctx)
}

// PIDs returns the region servers' process ids.
func (c *Cluster) PIDs() (pids []int) {
	for _, d := range c.RegionServers {
		pids = append(pids, d.PID())
	}
	return pids
}
