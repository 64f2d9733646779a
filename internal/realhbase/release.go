//go:build unix

package realhbase

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Version is the release that a Cluster runs by default.
const Version = "2.6.4"

const defaultBuild = Version + "-hadoop3"

// Releases are those that a Cluster can run, oldest first.
var Releases = []string{"1.2.4", "1.4.13", "2.4.17", "2.5.13", Version, "3.0.0-alpha-4"}

// AtLeast reports whether the cluster's release is no older than one such as "2.4".
func (c *Cluster) AtLeast(release string) bool {
	line := func(release string) []int {
		var major, minor int
		_, _ = fmt.Sscanf(release, "%d.%d", &major, &minor) // a missing part is zero
		return []int{major, minor}
	}
	return slices.Compare(line(c.Release), line(release)) >= 0
}

// HasTLS reports whether the cluster's release has TLS.
func (c *Cluster) HasTLS() bool { return c.AtLeast("2.6") }

// A toolchain is what runs one release.
type toolchain struct{ java, servers, control string }

// toolchain fetches and compiles what the cluster's release needs. Its Java client is
// the default release's or, since that cannot administer HBase 1, the release's own.
func (c *Cluster) toolchain(ctx context.Context) (t toolchain, err error) {
	if !slices.Contains(Releases, c.Release) {
		return t, fmt.Errorf("release %q is not one of %s", c.Release, strings.Join(Releases, ", "))
	}
	jdk := usualJDK
	if !c.AtLeast("1.4") {
		jdk = oldJDK
	}
	if t.java, err = jdkTool(ctx, jdk, "java"); err != nil {
		return t, err
	}
	if !c.AtLeast("2") {
		t.servers, err = classpath(ctx, "hbase-server", c.Release, java1Sources, "--release", "8")
		t.control = t.servers
		return t, err
	}
	if t.control, err = classpath(ctx, "hbase-server", defaultBuild, javaSources); err != nil {
		return t, err
	}
	build := c.Release
	if c.AtLeast("2.5") && !c.AtLeast("3") {
		build += "-hadoop3"
	}
	jars, err := jars(ctx, "hbase-server", build)
	classes, _, _ := strings.Cut(t.control, ":")
	t.servers = classes + ":" + jars
	return t, err
}
