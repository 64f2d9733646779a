package cli

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/remora-hbase/remora/internal/testcert"
	"github.com/remora-hbase/remora/remoratest"
)

// serving runs a command until the test ends, and returns the first lines of its output.
func serving(t *testing.T, lines int, args ...string) (urls []string) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	out, in := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- Run(ctx, args, in, t.Output())
		in.Close()
	}()
	t.Cleanup(func() {
		if stop(); <-status != 0 {
			t.Errorf("remora %v failed", args)
		}
	})
	for scanner := bufio.NewScanner(out); len(urls) < lines; urls = append(urls, scanner.Text()) {
		if !scanner.Scan() {
			t.Fatalf("remora %v ended", args)
		}
	}
	return urls
}

// answers checks that a command's output, or its error, holds a text.
func answers(t *testing.T, want, line string) {
	t.Helper()
	var out bytes.Buffer
	if Run(t.Context(), strings.Fields(line), &out, &out); !strings.Contains(out.String(), want) {
		t.Errorf("remora %s gave %q, which lacks %q", line, &out, want)
	}
}

func saved(t *testing.T, text []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func siteWith(t *testing.T, settings ...string) string {
	t.Helper()
	site := []byte("<configuration>")
	for _, s := range settings {
		name, value, _ := strings.Cut(s, "=")
		site = fmt.Appendf(site, "<property><name>%s</name><value>%s</value></property>", name, value)
	}
	return saved(t, append(site, "</configuration>"...))
}

func TestDevServesThrift(t *testing.T) {
	for _, api := range []string{"1", "2"} {
		urls := serving(t, 2, "dev", "--listen", "127.0.0.1:0", "--thrift", "127.0.0.1:0", "--api", api)
		over := " --url " + urls[1] + "?table_prefix=app_"
		answers(t, "", "create t d"+over)
		answers(t, "", "import t "+saved(t, []byte("id,name\nu1,Ada\nu2,Bo\n"))+" --key id --family d"+over)
		answers(t, "7\n", "incr t u1 d:n 7"+over)
		answers(t, `{"key":"u2","cells":{"d:name":"Bo"}}`, "scan t --format jsonl"+over)
		answers(t, "Ada", "get app_t u1 --url "+urls[0])
	}
}

func TestGatewayTakesTheStockFlagsAndKeys(t *testing.T) {
	cluster := remoratest.Start(t, remoratest.Config{})
	cluster.CreateTable("t", "d")
	site := siteWith(t, "hbase.zookeeper.quorum="+cluster.Addr(), "hbase.regionserver.thrift.port=0", "hbase.thrift.readonly=true", "hbase.regionserver.thrift.framed=true")
	url := serving(t, 1, "gateway", "--site", site)[0]
	if !strings.HasPrefix(url, "hbase+thrift://127.0.0.1:") || strings.HasSuffix(url, ":9090") {
		t.Errorf("it listens at %s", url)
	}
	answers(t, "read-only", "put t r d:q=v --url "+url)

	url = serving(t, 1, strings.Fields("--site "+site+" gateway -threadpool -f -c -m 16 -w 200 -q 1000 -t 0 -b localhost -p 0 --infoport -1 --readonly=false --api 2 start")...)[0]
	answers(t, "1\n", "incr t r d:n 1 --url "+url)
	answers(t, "read-only", "drop t --yes --url "+serving(t, 1, "gateway", "--url", cluster.URL(), "-nonblocking", "-ro", "-p", "0", "-infoport", "-1")[0])

	for want, line := range map[string]string{
		"does not serve Thrift over HTTP": "--site " + siteWith(t, "hbase.regionserver.thrift.http=true"),
		"has no SASL":                     "--site " + siteWith(t, "hbase.thrift.security.qop=privacy"),
		"give the certificate":            "--site " + siteWith(t, "hbase.thrift.ssl.enabled=true"),
		"need --tls-cert":                 "--tls-client-ca ca.pem",
		"not 1 or 2":                      "--api 3 --url " + cluster.URL(),
		"choose another address":          "--listen " + cluster.Addr() + " --url " + cluster.URL(),
		"stopped with SIGTERM":            "stop",
		"--max-scanners":                  "--help",
	} {
		answers(t, want, "gateway "+line)
	}
}

func TestGatewayWithClientCertificates(t *testing.T) {
	cluster, ca := remoratest.Start(t, remoratest.Config{}), testcert.NewCA("ours")
	cluster.CreateTable("orders", "d")
	trusted := saved(t, ca.CertPEM())
	url := serving(t, 1, "gateway", "--url", cluster.URL(), "-p", "0", "--tls-cert", saved(t, ca.Issue(time.Hour, "127.0.0.1").PEM()), "--tls-client-ca", trusted)[0]
	answers(t, "orders", "ls --url "+url+"?tls_ca="+trusted+"&tls_cert="+saved(t, ca.Issue(time.Hour, "client").PEM()))
	answers(t, "TLS failed", "ls --url "+url+"?tls_ca="+trusted)
}
