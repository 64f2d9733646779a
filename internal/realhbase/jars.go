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
        <!-- An older API than the servers', which would hide theirs if its jar were listed first. -->
        <exclusion><groupId>javax.servlet</groupId><artifactId>servlet-api</artifactId></exclusion>
        <exclusion><groupId>org.glassfish</groupId><artifactId>javax.el</artifactId></exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
`

// JavaProgram returns the start of a command, up to the main class, that runs the .java files
// in sources with a release of HBase's client. Maven fetches that on first use, and both are
// kept in the user's cache folder.
func JavaProgram(ctx context.Context, release string, sources fs.FS) ([]string, error) {
	java, err := jdkTool(ctx, usualJDK, "java")
	if err != nil {
		return nil, err
	}
	path, err := classpath(ctx, "hbase-client", release, sources)
	return slices.Concat([]string{java}, javaFlags(), []string{"-cp", path}), err
}

// JavaProgram is the function of that name for the default release, with the cluster's own
// configuration.
func (c *Cluster) JavaProgram(ctx context.Context, sources fs.FS) ([]string, error) {
	path, err := classpath(ctx, "hbase-server", defaultBuild, sources)
	d := c.jvm(path, "", 0, "")
	return append([]string{d.program}, d.args...), err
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
	classes, err := cached(fmt.Sprintf("classes-%s-jdk%d-%.8x", release, usualJDK, digest.Sum(nil)), func(dir string) error {
		if err := os.CopyFS(dir, sources); err != nil {
			return err
		}
		javac, err := jdkTool(ctx, usualJDK, "javac")
		if err != nil {
			return err
		}
		return runTool(ctx, dir, javac, slices.Concat(javacFlags, []string{"-nowarn", "-proc:none", "-cp", jars, "-d", "."}, names)...)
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
		return fmt.Errorf("a real HBase needs Maven (Debian: apt-get install maven): %w", err)
	}
	cmd := exec.CommandContext(ctx, tool, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", tool, err, out)
	}
	return nil
}
