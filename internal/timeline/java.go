package timeline

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/remora-hbase/remora/internal/siteconf"
)

// A Release is a line of the Java client whose retry loops are alike.
type Release int

// The releases, as of 0.96.2, 1.4.13 and 2.6.4.
const (
	Java096 Release = iota
	Java1
	Java2
)

func (r Release) String() string { return [...]string{"java-0.96", "java-1", "java-2"}[r] }

// A Lookup returns the value of a key, or "" if it is not set.
type Lookup func(key string) (string, error)

// java is the settings that the retry loops read.
type java struct {
	release  Release
	attempts int
	pause    time.Duration

	operation, metaOperation   time.Duration
	rpc, read, write, metaRead time.Duration
	scanner, metaScanner       time.Duration
	// scannerPerAttempt means that one request for a page can take the scanner's timeout.
	scannerPerAttempt bool
}

type keyReader struct {
	lookup Lookup
	err    error
}

// number reads an int as Hadoop does, or gives the default.
func (k *keyReader) number(key string, otherwise int) int {
	text, err := k.lookup(key)
	if text = strings.TrimSpace(text); text != "" {
		n, parseErr := siteconf.ParseInt(text)
		if otherwise = int(n); parseErr != nil || n < 0 || n > math.MaxInt32 {
			err = fmt.Errorf("%s=%q: the Java client needs a whole number from 0 to %d", key, text, math.MaxInt32)
		}
	}
	if k.err == nil {
		k.err = err
	}
	return otherwise
}

// limit reads a timeout, of which zero and the largest int mean none.
func (k *keyReader) limit(key string, otherwise time.Duration) time.Duration {
	switch n := k.number(key, -1); n {
	case -1:
		return otherwise
	case 0, math.MaxInt32:
		return Forever
	default:
		return time.Duration(n) * time.Millisecond
	}
}

// Java returns the report for a release of the Java client.
func Java(release Release, lookup Lookup) (*Report, error) {
	k, j := &keyReader{lookup: lookup}, java{release: release}
	operation := [...]time.Duration{Forever, 20 * time.Minute, 20 * time.Minute}[release]
	j.operation, j.metaOperation = k.limit("hbase.client.operation.timeout", operation), k.limit("hbase.client.meta.operation.timeout", operation)
	j.pause = time.Duration(k.number("hbase.client.pause", 100)) * time.Millisecond
	j.rpc = k.limit("hbase.rpc.timeout", time.Minute)
	j.read, j.write, j.metaRead = j.rpc, j.rpc, j.rpc
	j.scanner = k.limit("hbase.client.scanner.timeout.period", time.Minute)
	connect, zooKeeperRetries := k.limit("hbase.ipc.client.socket.timeout.connect", 10*time.Second), 3
	if j.attempts = max(k.number("hbase.client.retries.number", 35), 1); release != Java096 {
		j.read, j.write = k.limit("hbase.rpc.read.timeout", j.rpc), k.limit("hbase.rpc.write.timeout", j.rpc)
	}
	switch release {
	case Java096:
		connect = k.limit("ipc.socket.timeout", 20*time.Second)
	case Java1:
		j.scanner = k.limit("hbase.regionserver.lease.period", j.scanner)
		j.metaScanner = j.scanner
	case Java2:
		j.attempts, zooKeeperRetries = k.number("hbase.client.retries.number", 15)+1, 30
		j.metaRead, j.metaScanner = k.limit("hbase.client.meta.read.rpc.timeout", j.read), k.limit("hbase.client.meta.scanner.timeout.period", j.scanner)
		perAttempt, _ := lookup("hbase.client.use.scanner.timeout.period.for.next.calls") // a failure shows in another key
		j.scannerPerAttempt = strings.EqualFold(strings.TrimSpace(perAttempt), "true")
	}

	r := &Report{Client: release.String(), Timeout: j.operation, Steps: []Step{
		{"ZooKeeper", k.limit("zookeeper.session.timeout", 90*time.Second), fmt.Sprintf("zookeeper.session.timeout, with %d retries from %d ms apart, outside the operation timeout",
			k.number("zookeeper.recovery.retry", zooKeeperRetries), k.number("zookeeper.recovery.retry.intervalmill", 1000))},
		{"meta", j.metaRead, fmt.Sprintf("the RPC timeout, in a loop of %d outside the operation timeout", j.attempts)},
		{"connect", connect, fmt.Sprintf("the connect timeout, with %d retries", k.number("hbase.ipc.client.connect.max.retries", 0))},
		{"get attempt", j.read, "the RPC timeout for reads"},
		{"put attempt", j.write, "the RPC timeout for writes"},
		{"scan attempt", j.scanAttempt(), "the RPC timeout for scans"},
		{"pause", j.pause, "hbase.client.pause, growing to " + Text(j.backoff(99))},
	}}
	if k.err != nil {
		return nil, k.err
	}
	for op := range Ops {
		r.Lines[op] = [Faults]Line{j.call(op, true), j.call(op, false), j.withFrozenMeta(op)}
	}
	if r.findTraps(j.attempts); release == Java096 {
		r.find("attempt-floor", "0.96 gives each attempt at least 2 s, whatever the operation timeout. A connection also keeps the attempt "+
			"timeout of the call that first reached a server, so after a scan a get can take the whole RPC timeout.")
	}
	return r, nil
}
