package remora

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"
)

// A draft is a Config being read. What names the cluster is held apart until the
// end, since hosts and their port can come from different places.
type draft struct {
	Config
	quorum, port             string
	clientQuorum, clientPort string
	registry                 string
	bootstrap, bootstrapPort string
	masters, masterPort      string
	// The site's keytab and its principal go together, unless another login is named.
	siteKeytab, sitePrincipal string
	kerberosFault, tlsFault   error
}

// A setting is one key of a URL or of hbase-site.xml. One whose name has no dot
// is ours, and can also be set by REMORA_ and its name in capitals.
type setting struct {
	name string
	set  func(d *draft, value string) error
}

// settings are applied in this order within each source, so that a short name
// outranks HBase's key.
var settings = slices.Concat([]setting{
	{"hbase.zookeeper.quorum", text(func(d *draft) *string { return &d.quorum })},
	{"hbase.zookeeper.property.clientPort", port(func(d *draft) *string { return &d.port })},
	{"hbase.client.zookeeper.quorum", text(func(d *draft) *string { return &d.clientQuorum })},
	{"hbase.client.zookeeper.property.clientPort", port(func(d *draft) *string { return &d.clientPort })},
	{"zookeeper.znode.parent", text(func(d *draft) *string { return &d.ZNode })},
	{"hbase.client.registry.impl", text(func(d *draft) *string { return &d.registry })},
	{"hbase.client.bootstrap.servers", text(func(d *draft) *string { return &d.bootstrap })},
	{"hbase.regionserver.port", port(func(d *draft) *string { return &d.bootstrapPort })},
	{"hbase.masters", text(func(d *draft) *string { return &d.masters })},
	{"hbase.master.port", port(func(d *draft) *string { return &d.masterPort })},
	{"user", text(func(d *draft) *string { return &d.User })},

	{"warm", func(d *draft, v string) error {
		d.Warm = splitList(v)
		return nil
	}},
	{"hbase.client.keyvalue.maxsize", func(d *draft, v string) error {
		n, err := parseInt(v)
		if d.MaxCellSize = n; n <= 0 {
			d.MaxCellSize = -1
		}
		return err
	}},
	{"max_cell_size", size(func(d *draft) *int { return &d.MaxCellSize })},
	{"max_reply_size", size(func(d *draft) *int { return &d.MaxReplySize })},
	{"hbase.client.scanner.max.result.size", func(d *draft, v string) error {
		// Sites lift the limit with a huge or a negative number, leaving it
		// to the server.
		const serverLimit = 100 << 20
		n, err := parseInt(v)
		if d.ScanPageSize = n; n <= 0 || n > serverLimit {
			d.ScanPageSize = serverLimit
		}
		return err
	}},
	{"scan_page_size", size(func(d *draft) *int { return &d.ScanPageSize })},
	{"hbase.client.write.buffer", func(d *draft, v string) error {
		n, err := parseInt(v)
		d.WriteBufferSize = max(n, 1) // zero sends each write at once
		return err
	}},
	{"write_buffer", size(func(d *draft) *int { return &d.WriteBufferSize })},
	{"merge", func(d *draft, v string) error {
		merge, err := parseBool(v)
		d.DisableMerging = !merge
		return err
	}},

	{"max_calls", count(func(d *draft) *int { return &d.MaxCalls }, 0)},
	{"max_bytes", size(func(d *draft) *int { return &d.MaxBytes })},
	{"max_scanners", count(func(d *draft) *int { return &d.MaxScanners }, 0)},
	{"hbase.client.perserver.requests.threshold", count(func(d *draft) *int { return &d.MaxServerCalls }, 0)},
	{"max_server_calls", count(func(d *draft) *int { return &d.MaxServerCalls }, 0)},
	{"max_server_bytes", size(func(d *draft) *int { return &d.MaxServerBytes })},
	{"max_server_scanners", count(func(d *draft) *int { return &d.MaxServerScanners }, 0)},
},
	thriftSettings, extraSettings,
	timing(func(d *draft) *time.Duration { return &d.Timeout }, "timeout", "hbase.client.operation.timeout"),
	timing(func(d *draft) *time.Duration { return &d.MetaTimeout }, "meta_timeout", "hbase.client.meta.operation.timeout"),
	timing(func(d *draft) *time.Duration { return &d.RPCTimeout }, "rpc_timeout", "hbase.rpc.timeout"),
	timing(func(d *draft) *time.Duration { return &d.ReadTimeout }, "read_timeout", "hbase.rpc.read.timeout"),
	timing(func(d *draft) *time.Duration { return &d.WriteTimeout }, "write_timeout", "hbase.rpc.write.timeout"),
	timing(func(d *draft) *time.Duration { return &d.ScanTimeout }, "scan_timeout",
		"hbase.regionserver.lease.period", "hbase.client.scanner.timeout.period"),
	timing(func(d *draft) *time.Duration { return &d.MetaReadTimeout }, "meta_read_timeout",
		"hbase.client.meta.scanner.timeout.period", "hbase.client.meta.read.rpc.timeout"),
	timing(func(d *draft) *time.Duration { return &d.ZooKeeperTimeout }, "zookeeper_timeout", "zookeeper.session.timeout"),
	timing(func(d *draft) *time.Duration { return &d.ConnectTimeout }, "connect_timeout",
		"ipc.socket.timeout", "hbase.ipc.client.socket.timeout.connect"),
	timing(func(d *draft) *time.Duration { return &d.Pause }, "pause", "hbase.client.pause"),
	timing(func(d *draft) *time.Duration { return &d.OverloadPause }, "overload_pause",
		"hbase.client.pause.cqtbe", "hbase.client.pause.server.overloaded"),
	timing(func(d *draft) *time.Duration { return &d.ZooKeeperPause }, "zookeeper_pause", "zookeeper.recovery.retry.intervalmill"),

	retrying(func(d *draft) *int { return &d.Attempts }, "", "hbase.client.retries.number"),
	retrying(func(d *draft) *int { return &d.ZooKeeperAttempts }, "zookeeper_", "zookeeper.recovery.retry"),
	retrying(func(d *draft) *int { return &d.ConnectAttempts }, "connect_", "hbase.ipc.client.connect.max.retries"),
)

// timing returns the settings of one duration: HBase's keys, the oldest first, and
// then our name.
func timing(field func(*draft) *time.Duration, name string, keys ...string) (settings []setting) {
	for _, key := range keys {
		settings = append(settings, setting{key, millis(field)})
	}
	return append(settings, setting{name, duration(field)})
}

// retrying returns the settings of one count of attempts. HBase's key counts retries.
func retrying(field func(*draft) *int, prefix, key string) []setting {
	return []setting{{key, count(field, 1)}, {prefix + "retries", count(field, 1)}, {prefix + "attempts", count(field, 0)}}
}

// finish settles which cluster the draft names.
func (d *draft) finish() (Config, error) {
	if err := d.finishSecurity(); err != nil {
		return Config{}, err
	}
	registry := d.registry[strings.LastIndexByte(d.registry, '.')+1:]
	if registry == "" && d.quorum+d.clientQuorum == "" && d.bootstrap+d.masters != "" {
		registry = rpcRegistry // the default of HBase 3
	}
	var err error
	switch {
	case len(d.Thrift.Servers) > 0:
	case registry == rpcRegistry && d.bootstrap != "":
		d.Registry, err = hostList(d.bootstrap, cmp.Or(d.bootstrapPort, regionServerPort))
	case registry == rpcRegistry || registry == masterRegistry:
		if d.Registry, err = hostList(d.masters, cmp.Or(d.masterPort, masterPort)); d.masters == "" {
			err = fmt.Errorf("%s needs hbase.masters or hbase.client.bootstrap.servers", registry)
		}
	case registry != "" && registry != zkRegistry:
		err = fmt.Errorf("hbase.client.registry.impl: %q is not %s, %s or %s", d.registry, zkRegistry, rpcRegistry, masterRegistry)
	case d.clientQuorum != "":
		d.ZooKeeper, err = hostList(d.clientQuorum, cmp.Or(d.clientPort, d.port, zooKeeperPort))
	default:
		d.ZooKeeper, err = hostList(d.quorum, cmp.Or(d.port, zooKeeperPort))
	}
	return d.withDefaults(), err
}

const (
	zkRegistry     = "ZKConnectionRegistry"
	rpcRegistry    = "RpcConnectionRegistry"
	masterRegistry = "MasterRegistry"
)

func hostList(list, port string) ([]string, error) {
	return withPorts(splitList(list), port)
}

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(", \t\r\n", r) })
}

var extraSettings = slices.Concat(kerberosDetails, kerberosSwitches, tlsDetails, tlsSwitches, []setting{
	{"compression", func(d *draft, v string) error {
		switch d.Compression = strings.ToLower(v); d.Compression {
		case Gzip, Snappy:
		case "none":
			d.Compression = ""
		default:
			return errors.New("it is not none, gzip or snappy")
		}
		return nil
	}},
	{"log", func(d *draft, v string) error {
		var level slog.Level
		if d.Logger = nil; strings.EqualFold(v, "off") {
			return nil
		} else if level.UnmarshalText([]byte(v)) != nil {
			return errors.New("it is not off, error, warn, info or debug")
		}
		d.Logger = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
		return nil
	}},
})
