package remora

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestMain(m *testing.M) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "REMORA_") || name == "HBASE_CONF_DIR" || name == "HADOOP_USER_NAME" {
			os.Unsetenv(name)
		}
	}
	m.Run()
}

// writeSite writes "key=value" pairs as hbase-site.xml, and returns its folder.
func writeSite(t *testing.T, pairs string) string {
	t.Helper()
	xml := "<configuration>"
	for pair := range strings.FieldsSeq(pairs) {
		key, value, _ := strings.Cut(pair, "=")
		xml += "<property><name>" + key + "</name><value>" + value + "</value></property>"
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "hbase-site.xml"), []byte(xml+"</configuration>"), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func wantConfig(t *testing.T, site, url string, want Config) {
	t.Helper()
	got, err := LoadConfig(site, url)
	if diff := cmp.Diff(want.withDefaults(), got); err != nil || diff != "" {
		t.Errorf("%q: %v %s", url, err, diff)
	}
}

func TestURLs(t *testing.T) {
	h := []string{"h:2181"}
	for url, want := range map[string]Config{
		"":                                 {},
		"h":                                {ZooKeeper: h},
		" a, b:2182 ":                      {ZooKeeper: []string{"a:2181", "b:2182"}},
		"a,b:2182:/p":                      {ZooKeeper: []string{"a:2182", "b:2182"}, ZNode: "/p"},
		"HBase+ZK://a:1,[::1],[::2]:3/p/q": {ZooKeeper: []string{"a:1", "[::1]:2181", "[::2]:3"}, ZNode: "/p/q"},
		"hbase+rpc://a,b:16020/":           {Registry: []string{"a:16000", "b:16020"}},
		"h?timeout=5s&rpc_timeout=1s&connect_timeout=2s&pause=3ms&retries=0&user=a%20b&merge=FALSE": {
			ZooKeeper: h, Timeout: 5 * time.Second, RPCTimeout: time.Second, ConnectTimeout: 2 * time.Second,
			Pause: 3 * time.Millisecond, Attempts: 1, User: "a b", DisableMerging: true,
		},
		"h?max_cell_size=1KiB&max_reply_size=2mib&scan_page_size=300": {ZooKeeper: h, MaxCellSize: 1024, MaxReplySize: 2 << 20, ScanPageSize: 300},
		"h?hbase.client.operation.timeout=0x10&hbase.rpc.timeout=0&hbase.client.retries.number=3&hbase.client.keyvalue.maxsize=0": {
			ZooKeeper: h, Timeout: 16 * time.Millisecond, Attempts: 4, MaxCellSize: -1,
		},
		"h?hbase.zookeeper.property.clientPort=7&zookeeper.znode.parent=/z": {ZooKeeper: []string{"h:7"}, ZNode: "/z"},
	} {
		wantConfig(t, "", url, want)
	}
}

func TestSiteNamesTheCluster(t *testing.T) {
	const impl = "hbase.zookeeper.quorum=z hbase.client.registry.impl=org.apache.hadoop.hbase.client."
	for pairs, want := range map[string]Config{
		"hbase.zookeeper.quorum=a,b:1 hbase.zookeeper.property.clientPort=2 unknown.key=${x}":                   {ZooKeeper: []string{"a:2", "b:1"}},
		"hbase.zookeeper.quorum=a hbase.client.zookeeper.quorum=c hbase.client.zookeeper.property.clientPort=3": {ZooKeeper: []string{"c:3"}},
		"hbase.zookeeper.quorum=a hbase.masters=m":                                                              {ZooKeeper: []string{"a:2181"}},
		"hbase.masters=m": {Registry: []string{"m:16000"}},
		impl + "RpcConnectionRegistry hbase.client.bootstrap.servers=r hbase.masters=m": {Registry: []string{"r:16020"}},
		impl + "MasterRegistry hbase.masters=m hbase.master.port=4":                     {Registry: []string{"m:4"}},
	} {
		wantConfig(t, writeSite(t, pairs), "", want)
	}
}

func TestLaterSourcesWin(t *testing.T) {
	site := writeSite(t, "hbase.zookeeper.quorum=site hbase.client.pause=1 hbase.rpc.timeout=1 hbase.client.operation.timeout=1 remora.attempts=7")
	t.Setenv("HBASE_CONF_DIR", site)
	t.Setenv("REMORA_RPC_TIMEOUT", "2ms")
	t.Setenv("REMORA_TIMEOUT", "2ms")
	t.Setenv("REMORA_URL", "env?timeout=3ms")
	want := Config{Attempts: 7, Pause: time.Millisecond, RPCTimeout: 2 * time.Millisecond}

	want.ZooKeeper, want.Timeout = []string{"env:2181"}, 3*time.Millisecond
	wantConfig(t, "", "", want)
	// A site that is named outright must not be sent to the environment's cluster.
	want.ZooKeeper, want.Timeout = []string{"site:2181"}, 2*time.Millisecond
	wantConfig(t, site, "", want)
	want.ZooKeeper, want.Registry = nil, []string{"url:16000"}
	wantConfig(t, "", "hbase+rpc://url", want)
}

func TestBadSettingsAreNamed(t *testing.T) {
	says := func(err error, text string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want it to say %s", err, text)
		}
	}
	for url, text := range map[string]string{
		"h?timout=5s": `unknown key "timout"`, "h?timeout=5": `timeout="5"`, "h?timeout=-1s": `timeout="-1s"`,
		"h?timeout=": `"timeout" has no value`, "h?user=a&user=b": `"user" is given twice`, "h?attempts=0": `attempts="0"`,
		"h?hbase.rpc.timeout=soon": `hbase.rpc.timeout="soon"`, "h?max_cell_size=1MB": `max_cell_size="1MB"`,
		"h?merge=maybe": `merge="maybe"`, "h?user=%zz": "%zz", "http://h": `scheme "http"`, "hbase+zk:///hbase": "no host",
		"h:99999": `"99999" is not a port`, "a:b:c": `"a:b:c"`, "hbase+rpc://h/hbase": "no path", "u:secret@h": "?user=",
		"h?hbase.security.authentication=token": "simple or kerberos", "h?protection=secret": `protection="secret"`,
		"h?kerberos=true&hbase.rpc.protection=x": `hbase.rpc.protection="x"`, "h?compression=lz4": "gzip or snappy", "h?log=loud": `log="loud"`,
		"h?hbase.client.registry.impl=Other": `"Other"`,
	} {
		_, err := ParseConfig(url)
		says(err, text)
	}
	for text, cfg := range map[string]Config{
		"Timeout is negative": {ZooKeeper: []string{"h"}, Timeout: -1},
		"both":                {ZooKeeper: []string{"h"}, Registry: []string{"h"}},
		`"hbase" does not`:    {ZooKeeper: []string{"h"}, ZNode: "hbase"},
		`"a,b" is not host`:   {ZooKeeper: []string{"a,b"}},
	} {
		_, err := ConnectConfig(t.Context(), cfg)
		says(err, text)
	}
	if _, err := Connect(t.Context(), ""); !errors.Is(err, ErrNoCluster) {
		t.Errorf("no cluster gave %v", err)
	}

	_, err := LoadConfig(writeSite(t, "hbase.client.pause=x"), "")
	says(err, `hbase-site.xml: hbase.client.pause="x"`)
	t.Setenv("REMORA_PAUSE", "x")
	_, err = ParseConfig("h")
	says(err, `REMORA_PAUSE="x"`)
	t.Setenv("HBASE_CONF_DIR", t.TempDir())
	_, err = ParseConfig("h")
	says(err, "HBASE_CONF_DIR")
}

func FuzzParseConfig(f *testing.F) {
	f.Add("hbase+zk://a:1,[::1]/p?timeout=5s&max_cell_size=1KiB&hbase.client.retries.number=0x3")
	f.Add("a,b:2182:/p")
	f.Fuzz(func(t *testing.T, url string) {
		cfg, err := ParseConfig(url)
		if err == nil && (cfg.Timeout <= 0 || cfg.RPCTimeout <= 0 || cfg.ConnectTimeout <= 0 || cfg.Pause <= 0 || cfg.Attempts < 0 || cfg.ScanPageSize <= 0) {
			t.Fatalf("%q gave %+v", url, cfg)
		}
	})
}
