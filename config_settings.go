package remora

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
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
	// Security that is asked for and missing is an error, never a plain connection.
	kerberos, tls bool
}

// A setting is one key of a URL or of hbase-site.xml. One whose name has no dot
// is ours, and can also be set by REMORA_ and its name in capitals.
type setting struct {
	name string
	set  func(d *draft, value string) error
}

// settings are applied in this order within each source, so that a short name
// outranks HBase's key.
var settings = []setting{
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
	{"hbase.security.authentication", func(d *draft, v string) error {
		d.kerberos = !strings.EqualFold(v, "simple")
		return nil
	}},
	{"hbase.client.netty.tls.enabled", func(d *draft, v string) (err error) {
		d.tls, err = parseBool(v)
		return err
	}},
	{"user", text(func(d *draft) *string { return &d.User })},

	{"hbase.client.operation.timeout", millis(timeout)},
	{"timeout", duration(timeout)},
	{"hbase.rpc.timeout", millis(rpcTimeout)},
	{"rpc_timeout", duration(rpcTimeout)},
	{"hbase.ipc.client.socket.timeout.connect", millis(connectTimeout)},
	{"connect_timeout", duration(connectTimeout)},
	{"hbase.client.pause", millis(pause)},
	{"pause", duration(pause)},
	{"hbase.client.retries.number", attempts(1)},
	{"retries", attempts(1)},
	{"attempts", attempts(0)},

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
	{"merge", func(d *draft, v string) error {
		merge, err := parseBool(v)
		d.DisableMerging = !merge
		return err
	}},
}

func timeout(d *draft) *time.Duration        { return &d.Timeout }
func rpcTimeout(d *draft) *time.Duration     { return &d.RPCTimeout }
func connectTimeout(d *draft) *time.Duration { return &d.ConnectTimeout }
func pause(d *draft) *time.Duration          { return &d.Pause }

type setter = func(*draft, string) error

func text(field func(*draft) *string) setter {
	return func(d *draft, v string) error {
		*field(d) = v
		return nil
	}
}

func port(field func(*draft) *string) setter {
	return func(d *draft, v string) error {
		if _, err := strconv.ParseUint(v, 10, 16); err != nil {
			return errors.New("it is not a port")
		}
		*field(d) = v
		return nil
	}
}

func duration(field func(*draft) *time.Duration) setter {
	return func(d *draft, v string) (err error) {
		if *field(d), err = time.ParseDuration(v); err != nil || *field(d) <= 0 {
			return errors.New("it is not a duration above zero with a unit, such as 5s or 250ms")
		}
		return nil
	}
}

// millis reads HBase's bare milliseconds. There zero means no limit, which
// Remora never has, so it gives the default.
func millis(field func(*draft) *time.Duration) setter {
	return func(d *draft, v string) error {
		n, err := parseInt(v)
		switch {
		case err == nil && n >= 0:
			*field(d) = time.Duration(min(n, math.MaxInt32)) * time.Millisecond
		case duration(field)(d, v) != nil:
			return errors.New("it is not a number of milliseconds")
		}
		return nil
	}
}

// attempts reads a count that is short of the attempts by extra.
func attempts(extra int) setter {
	return func(d *draft, v string) error {
		n, err := parseInt(v)
		if d.Attempts = min(n, math.MaxInt32-1) + extra; err != nil || d.Attempts < 1 {
			return fmt.Errorf("it is not a whole number of at least %d", 1-extra)
		}
		return nil
	}
}

func size(field func(*draft) *int) setter {
	return func(d *draft, v string) error {
		digits := strings.TrimRight(v, "KMGkmgIiBb ")
		shift, known := map[string]int{"": 0, "b": 0, "kib": 10, "mib": 20, "gib": 30}[strings.ToLower(strings.TrimSpace(v[len(digits):]))]
		n, err := strconv.Atoi(digits)
		if !known || err != nil || n <= 0 || n > math.MaxInt32>>shift {
			return errors.New("it is not a size below 2GiB, such as 65536, 64KiB or 2MiB")
		}
		*field(d) = n << shift
		return nil
	}
}

// parseInt reads a number as Hadoop does: decimal, or hexadecimal after 0x.
func parseInt(v string) (int, error) {
	base := 10
	if strings.HasPrefix(strings.ToLower(strings.TrimPrefix(v, "-")), "0x") {
		base = 0
	}
	n, err := strconv.ParseInt(v, base, 64)
	if err != nil {
		return 0, errors.New("it is not a whole number")
	}
	return int(min(max(n, math.MinInt32), math.MaxInt32)), nil
}

func parseBool(v string) (bool, error) {
	b, err := strconv.ParseBool(strings.ToLower(v))
	if err != nil {
		return false, errors.New("it is not true or false")
	}
	return b, nil
}

// finish settles which cluster the draft names.
func (d *draft) finish() (Config, error) {
	switch {
	case d.kerberos:
		return Config{}, fmt.Errorf("hbase.security.authentication: only simple is available: %w", errors.ErrUnsupported)
	case d.tls:
		return Config{}, fmt.Errorf("hbase.client.netty.tls.enabled: TLS is not available: %w", errors.ErrUnsupported)
	}
	registry := d.registry[strings.LastIndexByte(d.registry, '.')+1:]
	if registry == "" && d.quorum+d.clientQuorum == "" && d.bootstrap+d.masters != "" {
		registry = rpcRegistry // the default of HBase 3
	}
	var err error
	switch {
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
	return withPorts(strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(", \t\r\n", r) }), port)
}
