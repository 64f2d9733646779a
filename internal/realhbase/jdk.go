//go:build unix

package realhbase

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// HBase is run on the JDKs that its releases support, whatever the machine's default is. The
// Hadoop inside them calls Subject.getSubject, which throws from JDK 24 on.
const (
	usualJDK = 17
	// oldJDK is the newest that HBase 1.2 runs on.
	oldJDK = 8
)

// jdkTool returns the path of a program of a JDK: the one in JAVA<version>_HOME, or the
// system's package of that version, or else conda-forge's.
func jdkTool(ctx context.Context, version int, tool string) (string, error) {
	variable := fmt.Sprintf("JAVA%d_HOME", version)
	if home := os.Getenv(variable); home != "" {
		return exec.LookPath(filepath.Join(home, "bin", tool))
	}
	for _, home := range []string{"/usr/lib/jvm/java-%d-openjdk*", "/opt/homebrew/opt/openjdk@%d"} {
		if found, _ := filepath.Glob(filepath.Join(fmt.Sprintf(home, version), "bin", tool)); len(found) > 0 {
			return found[0], nil
		}
	}
	dir, err := cached(fmt.Sprint("openjdk-", version), func(dir string) error {
		if _, err := exec.LookPath("micromamba"); err != nil {
			return fmt.Errorf("this HBase needs JDK %d: set %s to one, or install micromamba, which will fetch conda-forge's", version, variable)
		}
		return runTool(ctx, dir, "micromamba", "create", "-q", "-y", "-p", filepath.Join(dir, "env"), "-c", "conda-forge", fmt.Sprint("openjdk=", version))
	})
	return filepath.Join(dir, "env", "bin", tool), err
}

// javaFlags returns the JVM flags that HBase's servers and client need.
func javaFlags() []string {
	flags := []string{
		"-Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true",
		"-Djava.net.preferIPv4Stack=true",
		"-XX:-UsePerfData",
		// Page faults are dear in a virtual machine. The first flag is for JVMs that lack those after it.
		"-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UseTransparentHugePages",
	}
	for _, pkg := range []string{
		"java.nio", "sun.nio.ch", "java.lang", "java.lang.reflect",
		"java.util", "java.util.concurrent", "jdk.internal.ref", "jdk.internal.misc",
	} {
		flags = append(flags, "--add-opens=java.base/"+pkg+"=ALL-UNNAMED")
	}
	// Hadoop 2 reads the default realm from the JDK's own classes.
	return append(flags, "--add-opens=java.security.jgss/sun.security.krb5=ALL-UNNAMED")
}
