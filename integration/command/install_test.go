//go:build unix

package command

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

const published = "v0.999.0"

// publish returns a module proxy that has the checkout as a release.
func publish(t *testing.T) string {
	proxy := t.TempDir()
	versions := filepath.Join(proxy, module, "@v")
	must(t, os.MkdirAll(versions, 0o700))
	goMod, err := os.ReadFile(filepath.Join(root, "go.mod"))
	must(t, err)
	for name, text := range map[string]string{"list": published + "\n", published + ".info": `{"Version":"` + published + `"}`, published + ".mod": string(goMod)} {
		must(t, os.WriteFile(filepath.Join(versions, name), []byte(text), 0o600))
	}
	f, err := os.Create(filepath.Join(versions, published+".zip"))
	must(t, err)
	defer f.Close()
	archive := zip.NewWriter(f)
	must(t, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		if _, err := os.Stat(filepath.Join(root, path, "go.mod")); entry.IsDir() && (err == nil || path == "dist" || entry.Name()[0] == '.') {
			return fs.SkipDir
		} else if !entry.Type().IsRegular() || path == ".git" {
			return nil
		}
		data, err := os.ReadFile(filepath.Join(root, path))
		must(t, err)
		w, err := archive.CreateHeader(&zip.FileHeader{Name: module + "@" + published + "/" + path})
		must(t, err)
		_, err = w.Write(data)
		return err
	}))
	must(t, archive.Close())
	return proxy
}

// TestInstalling runs the README's two commands outside the checkout. Without -long the
// go command resolves and plans each build, which is where a module goes wrong, but
// does not compile all the dependencies a second time.
func TestInstalling(t *testing.T) {
	readme := readManual(t)
	var get, install, example string
	for _, p := range readme {
		for _, b := range p.blocks {
			if p.name == "README.md" && b.language == "sh" {
				get += regexp.MustCompile(`go get \S+`).FindString(b.text)
				install += regexp.MustCompile(`go install \S+`).FindString(b.text)
			} else if p.name == "README.md" && b.language == "go" {
				example = b.text
			}
		}
	}
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte(example), 0o600))
	outside := fmt.Sprintf(`export GOPROXY="file://%s,file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)"
		export GOMODCACHE='%s' GOBIN="$PWD" GOFLAGS=-modcacherw GOSUMDB=off GOWORK=off GOPRIVATE= GONOPROXY=none
		`, publish(t), t.TempDir())
	succeed(t, dir, outside+"go mod init example.com/first; "+get)
	if !*long {
		want(t, succeed(t, dir, outside+"go build -n ."), module+"@"+published)
		want(t, succeed(t, dir, outside+strings.Replace(install, "install", "install -n", 1)), filepath.Join(dir, "remora"))
		return
	}
	useCluster(t)
	want(t, succeed(t, dir, outside+install+"; ./remora version; ./remora create users d; go run ."), published, "Ada")
}

func TestReleaseArchives(t *testing.T) {
	if !*long {
		// Six builds take minutes. This much catches a package that needs cgo, or lacks a platform.
		for target := range strings.FieldsSeq(succeed(t, root, "scripts/release --list")) {
			goos, goarch, _ := strings.Cut(target, "/")
			succeed(t, root, fmt.Sprintf("CGO_ENABLED=0 GOOS=%s GOARCH=%s go list -deps ./cmd/remora", goos, goarch))
		}
		return
	}
	dist := t.TempDir()
	succeed(t, root, "DIST='"+dist+"' scripts/release "+published)
	sums := succeed(t, dist, "shasum -a 256 -c SHA256SUMS")
	if strings.Count(sums, ": OK") != 6 {
		t.Errorf("there are not six archives:\n%s", sums)
	}
	name := fmt.Sprintf("remora_%s_%s_%s", published, runtime.GOOS, runtime.GOARCH)
	want(t, succeed(t, dist, "tar xzf "+name+".tar.gz; cd "+name+"; ./remora version; go version -m remora; ls"), published+"  ", "CGO_ENABLED=0", "LICENSE")
	want(t, succeed(t, dist, "unzip -l remora_"+published+"_windows_arm64.zip"), "/remora.exe")
}
