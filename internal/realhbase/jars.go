//go:build unix

package realhbase

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

const pom = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>remora</groupId>
  <artifactId>realhbase</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.hbase</groupId>
      <artifactId>%s</artifactId>
      <version>%s</version>
      <exclusions>
        <exclusion><groupId>jdk.tools</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.glassfish</groupId><artifactId>javax.el</artifactId></exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
`

// Classpath returns a Java class path that holds HBase, which Maven fetches on
// first use, and the compiled form of the .java files in sources. Both are kept
// in the user's cache folder.
func Classpath(ctx context.Context, sources fs.FS) (string, error) {
	return classpath(ctx, "hbase-server", Version+"-hadoop3", sources)
}

// ClientClasspath is Classpath for the client alone, of any release that Maven names.
func ClientClasspath(ctx context.Context, release string, sources fs.FS) (string, error) {
	return classpath(ctx, "hbase-client", release, sources)
}

func jars(ctx context.Context, artifact, release string) (string, error) {
	dir, err := cached(artifact+"-"+release, func(dir string) error {
		if err := os.WriteFile(filepath.Join(dir, "pom.xml"), fmt.Appendf(nil, pom, artifact, release), 0o600); err != nil {
			return err
		}
		return runTool(ctx, dir, "mvn", "-q", "-B", "dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=.")
	})
	return filepath.Join(dir, "*"), err
}

func classpath(ctx context.Context, artifact, release string, sources fs.FS, javacFlags ...string) (string, error) {
	jars, err := jars(ctx, artifact, release)
	if err != nil {
		return "", err
	}
	names, err := fs.Glob(sources, "*/*.java")
	if err != nil {
		return "", err
	}
	digest := sha256.New()
	for _, name := range names {
		text, err := fs.ReadFile(sources, name)
		if err != nil {
			return "", err
		}
		digest.Write(text)
	}
	classes, err := cached(fmt.Sprintf("classes-%s-%.8x", release, digest.Sum(nil)), func(dir string) error {
		if err := os.CopyFS(dir, sources); err != nil {
			return err
		}
		return runTool(ctx, dir, "javac", slices.Concat(javacFlags, []string{"-nowarn", "-proc:none", "-cp", jars, "-d", "."}, names)...)
	})
	return classes + ":" + jars, err
}

// cached returns a folder in the cache, first filling it if it is missing. It
// appears by a rename, so no process sees it half built.
func cached(name string, fill func(dir string) error) (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	root = filepath.Join(root, "remora")
	dir := filepath.Join(root, name)
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	if err := os.MkdirAll(root, 0o750); err != nil {
		return "", err
	}
	tmp, err := os.MkdirTemp(root, "partial-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(tmp)
	if err := fill(tmp); err != nil {
		return "", err
	}
	if err := os.Rename(tmp, dir); err != nil && !os.IsExist(err) {
		return "", err
	}
	return dir, nil
}

func runTool(ctx context.Context, dir, tool string, args ...string) error {
	if _, err := exec.LookPath(tool); err != nil {
		return fmt.Errorf("a real HBase needs JDK 17 and Maven (Debian: apt-get install openjdk-17-jdk-headless maven): %w", err)
	}
	cmd := exec.CommandContext(ctx, tool, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", tool, err, out)
	}
	return nil
}

// JavaFlags returns the JVM flags that HBase's servers and client need.
func JavaFlags() []string {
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
