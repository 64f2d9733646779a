package remora

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/remora-hbase/remora/internal/siteconf"
)

// ParseConfig builds a Config from these sources, each outranking those before:
// the defaults, hbase-site.xml in the folder HBASE_CONF_DIR, variables such as
// REMORA_TIMEOUT, and the URL. An empty URL stands for REMORA_URL, if that is set.
//
// A URL takes one of these forms, and settings in its query:
//
//	hbase+zk://zk1:2181,zk2/hbase?timeout=5s
//	hbase+rpc://master1:16000,master2
//	hbase+thrift://host1:9090,host2
//	hbase+thrift2://host1:9090
//	zk1,zk2:2181
//
// A bad value or an unknown key is an error that names it. ParseConfig does not
// use the network.
func ParseConfig(rawURL string) (Config, error) { return LoadConfig("", rawURL) }

// LoadConfig is ParseConfig with a site file, or the folder that holds
// hbase-site.xml, in place of HBASE_CONF_DIR. If that file names a cluster,
// REMORA_URL is ignored.
func LoadConfig(site, rawURL string) (Config, error) {
	var d draft
	if err := d.readSite(site); err != nil {
		return Config{}, err
	}
	if err := d.readEnvironment(); err != nil {
		return Config{}, err
	}
	source := "URL"
	if rawURL == "" && (site == "" || d.quorum+d.clientQuorum+d.bootstrap+d.masters == "") {
		source, rawURL = "REMORA_URL", os.Getenv("REMORA_URL")
	}
	if err := d.readURL(strings.TrimSpace(rawURL)); err != nil {
		return Config{}, fmt.Errorf("%s: %w", source, err)
	}
	return d.finish()
}

// apply sets what a source has. lookup returns the name under which the source
// holds a setting, and its value or "".
func (d *draft) apply(lookup func(setting string) (name, value string, err error)) error {
	for _, s := range settings {
		name, value, err := lookup(s.name)
		if err == nil && value != "" {
			if err = s.set(d, value); err != nil {
				err = fmt.Errorf("%s=%q: %w", name, value, err)
			}
		}
		if err != nil && d.postpone(s.name, err) != nil {
			return err
		}
	}
	return nil
}

func isOurs(setting string) bool { return !strings.Contains(setting, ".") }

func siteKey(setting string) string {
	if isOurs(setting) {
		return "remora." + setting
	}
	return setting
}

// IgnoredKeys returns, in order, the keys of a site file that mean nothing to Remora.
func IgnoredKeys(path string) ([]string, error) {
	site, err := siteconf.Load(path)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(site.Keys(), func(key string) bool {
		return slices.ContainsFunc(settings, func(s setting) bool { return siteKey(s.name) == key })
	}), nil
}

func (d *draft) readSite(path string) error {
	site, err := siteconf.Find(path)
	if err != nil {
		return err
	}
	if err := d.apply(func(key string) (string, string, error) {
		key = siteKey(key)
		value, err := site.Get(key)
		return key, value, err
	}); err != nil {
		return fmt.Errorf("%s: %w", site.Path, err)
	}
	return nil
}

func (d *draft) readEnvironment() error {
	d.User = cmp.Or(os.Getenv("HADOOP_USER_NAME"), d.User)
	d.Kerberos.ProxyUser = cmp.Or(os.Getenv("HADOOP_PROXY_USER"), d.Kerberos.ProxyUser)
	return d.apply(func(key string) (string, string, error) {
		if !isOurs(key) {
			return "", "", nil
		}
		name := "REMORA_" + strings.ToUpper(key)
		return name, strings.TrimSpace(os.Getenv(name)), nil
	})
}

// readURL splits the URL itself, since net/url refuses a list of hosts.
func (d *draft) readURL(rawURL string) error {
	if err := refuseSecrets(rawURL); err != nil {
		return err
	}
	address, rawQuery, _ := strings.Cut(rawURL, "?")
	if address != "" {
		if err := d.readAddress(address); err != nil {
			return err
		}
	}
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(query)) {
		switch {
		case !slices.ContainsFunc(settings, func(s setting) bool { return s.name == key }):
			return fmt.Errorf("unknown key %q; the short names are %s", key, strings.Join(shortNames(), ", "))
		case len(query[key]) > 1:
			return fmt.Errorf("key %q is given twice", key)
		case strings.TrimSpace(query.Get(key)) == "":
			return fmt.Errorf("key %q has no value", key)
		}
	}
	return d.apply(func(key string) (string, string, error) { return key, strings.TrimSpace(query.Get(key)), nil })
}

func (d *draft) readAddress(address string) error {
	scheme, rest, ok := strings.Cut(address, "://")
	if !ok {
		scheme, rest = "hbase+zk", address
	}
	hosts, path, _ := strings.Cut(rest, "/")
	if strings.Contains(hosts, "@") {
		return errors.New("a login before the host is not understood; name a user with ?user=")
	}
	if strings.Trim(hosts, ", ") == "" {
		return fmt.Errorf("%q names no host", address)
	}
	d.quorum, d.clientQuorum, d.bootstrap, d.masters = "", "", "", ""
	switch strings.ToLower(scheme) {
	case "hbase+zk":
		// HBase's cluster key, hosts:port:/parent, gives its port to every host.
		if key, isKey := strings.CutSuffix(hosts, ":"); isKey && strings.Contains(key, ":") {
			hosts, d.port = key, key[strings.LastIndexByte(key, ':')+1:]
		}
		d.registry, d.quorum = zkRegistry, hosts
		if path != "" {
			d.ZNode = "/" + path
		}
	case "hbase+rpc":
		if path != "" {
			return fmt.Errorf("hbase+rpc takes no path, but has %q", "/"+path)
		}
		d.registry, d.masters = rpcRegistry, hosts
	case thrift1Scheme, thrift2Scheme:
		return d.readThriftAddress(strings.ToLower(scheme), hosts, path)
	default:
		return fmt.Errorf("scheme %q is not hbase+zk, hbase+rpc, hbase+thrift or hbase+thrift2", scheme)
	}
	return nil
}

func shortNames() (names []string) {
	for _, s := range settings {
		if isOurs(s.name) {
			names = append(names, s.name)
		}
	}
	return names
}
