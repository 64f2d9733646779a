package remora

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
)

const secureSite = `hbase.zookeeper.quorum=h hbase.client.keytab.file=site.keytab hbase.client.keytab.principal=app/_HOST@R
	hbase.master.kerberos.principal=m/_HOST@R hbase.regionserver.kerberos.principal=r/_HOST@R hbase.rpc.protection=Privacy,integrity
	hbase.rpc.tls.truststore.location=ca.p12 hbase.rpc.tls.truststore.password=private hbase.rpc.tls.keystore.location=key.p12
	hbase.rpc.tls.keystore.password=private hbase.rpc.tls.enabledProtocols=TLSv1.3 hbase.client.netty.tls.verify.server.hostname=false `

func TestSecuritySettings(t *testing.T) {
	h := []string{"h:2181"}
	on := writeSite(t, secureSite+"hbase.security.authentication=Kerberos hbase.client.netty.tls.enabled=true")
	servers := KerberosConfig{MasterPrincipal: "m/_HOST@R", RegionServerPrincipal: "r/_HOST@R", Protection: []Protection{Privacy, Integrity}}
	fromSite, fromCache := servers, servers
	fromSite.Keytab, fromSite.Principal, fromCache.TicketCache = "site.keytab", "app/_HOST@R", "mine"
	wantConfig(t, on, "", Config{ZooKeeper: h, Kerberos: fromSite, TLS: TLSConfig{
		CAFile: "ca.p12", CAPassword: "private", CertFile: "key.p12", KeyPassword: "private", AnyServerName: true, MinVersion: tls.VersionTLS13,
	}})
	wantConfig(t, on, "?ticket_cache=mine&tls=false", Config{ZooKeeper: h, Kerberos: fromCache})
	wantConfig(t, on, "?kerberos=false&tls=false", Config{ZooKeeper: h})

	// The keys of what is off mean nothing, even if they cannot be read.
	wantConfig(t, writeSite(t, secureSite+"hbase.rpc.protection=x hbase.rpc.tls.keystore.location=${javax.net.ssl.keyStore}"), "", Config{ZooKeeper: h})
	t.Setenv("HADOOP_PROXY_USER", "guest")
	wantConfig(t, "", "h?compression=GZIP", Config{ZooKeeper: h, Compression: Gzip})
	wantConfig(t, "", "h?keytab=k&tls_ca=c", Config{ZooKeeper: h, Kerberos: KerberosConfig{Keytab: "k", ProxyUser: "guest"}, TLS: TLSConfig{CAFile: "c"}})
}

func TestMissingExtrasAreNamed(t *testing.T) {
	for url, pkg := range map[string]string{"h?kerberos=true": "remora/kerberos", "h?compression=snappy": "remora/snappy"} {
		if _, err := Connect(t.Context(), url); !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), pkg) {
			t.Errorf("%s gave %v", url, err)
		}
	}
}

func TestSecretsAreNeverShown(t *testing.T) {
	t.Setenv("REMORA_KERBEROS_PASSWORD", "private")
	cfg, err := LoadConfig(writeSite(t, secureSite), "?tls=true")
	if err != nil || cfg.Kerberos.Password != "private" {
		t.Fatal(cfg, err)
	}
	var shown bytes.Buffer
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d"} {
		fmt.Fprintf(&shown, verb+verb+verb, cfg, &cfg, &Client{config: func() Config { return cfg }})
	}
	for _, handler := range []slog.Handler{slog.NewTextHandler(&shown, nil), slog.NewJSONHandler(&shown, nil)} {
		slog.New(handler).Info("", "config", cfg, "password", cfg.TLS.KeyPassword)
	}
	_ = json.NewEncoder(&shown).Encode(cfg.Kerberos.Password)
	for _, url := range []string{"h?kerberos_password=private", "h&tls_key_password=private%", "h?hbase.rpc.tls.keystore.password=private"} {
		_, err := ParseConfig(url)
		fmt.Fprintln(&shown, err.Error())
	}
	if text := shown.String(); strings.Contains(text, "private") || !strings.Contains(text, "[hidden]") {
		t.Errorf("this was shown:\n%s", text)
	}
}
