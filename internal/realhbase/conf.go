//go:build unix

package realhbase

import (
	"fmt"
	"html"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

func (c *Cluster) site() map[string]string {
	return map[string]string{
		"hbase.cluster.distributed":              "true",
		"hbase.rootdir":                          "file://" + filepath.Join(c.Dir, "data"),
		"hbase.tmp.dir":                          filepath.Join(c.Dir, "tmp"),
		"hbase.zookeeper.quorum":                 loopback,
		"hbase.zookeeper.property.clientPort":    strconv.Itoa(c.ZooKeeper.Port),
		"hbase.master.port":                      strconv.Itoa(c.Master.Port),
		"hbase.unsafe.stream.capability.enforce": "false",
		"hbase.wal.provider":                     "filesystem",
		"hbase.status.published":                 "false",
		"remora.gate.dir":                        c.gateDir(),

		// Listen on loopback only.
		"hbase.master.ipc.address":            loopback,
		"hbase.master.hostname":               "localhost",
		"hbase.master.info.port":              "-1",
		"hbase.regionserver.ipc.address":      loopback,
		"hbase.regionserver.info.bindAddress": loopback,

		// Start and recover quickly, and leave regions where a test put them.
		"hbase.master.wait.on.regionservers.mintostart":   strconv.Itoa(len(c.RegionServers)),
		"hbase.master.wait.on.regionservers.timeout":      "500",
		"hbase.master.wait.on.regionservers.interval":     "200",
		"zookeeper.session.timeout":                       "15000",
		"hbase.regionserver.msginterval":                  "500",
		"hbase.regionserver.metrics.period":               "500",
		"hbase.procedure.remote.dispatcher.delay.msec":    "10",
		"hbase.regionserver.executor.openregion.threads":  "10",
		"hbase.regionserver.executor.closeregion.threads": "10",
		"hbase.hfile.compaction.discharger.interval":      "300",
		"hbase.master.event.waiting.time":                 "20",
		"hbase.procedure.store.wal.sync.wait.msec":        "1",
		"hbase.balancer.period":                           "3600000",
	}
}

func (c *Cluster) writeConf(site map[string]string) error {
	var xml strings.Builder
	for _, key := range slices.Sorted(maps.Keys(site)) {
		fmt.Fprintf(&xml, "  <property><name>%s</name><value>%s</value></property>\n", key, html.EscapeString(site[key]))
	}

	// Status servers want their web folders to exist.
	for _, dir := range []string{
		"conf/hbase-webapps/regionserver", "conf/hbase-webapps/static", "conf/webapps/hdfs", "conf/webapps/datanode", "conf/webapps/static", "gates",
	} {
		if err := os.MkdirAll(filepath.Join(c.Dir, dir), 0o750); err != nil {
			return err
		}
	}
	for name, text := range map[string]string{
		"hbase-site.xml":                   "<configuration>\n" + xml.String() + "</configuration>\n",
		"hdfs-site.xml":                    "<configuration>\n" + xml.String() + "</configuration>\n",
		"core-site.xml":                    "<configuration>\n" + xml.String() + "</configuration>\n",
		"hadoop-metrics2-hbase.properties": "*.period=1\n",
		"log4j.properties": `log4j.rootLogger=INFO,err
log4j.appender.err=org.apache.log4j.ConsoleAppender
log4j.appender.err.target=System.err
log4j.appender.err.layout=org.apache.log4j.PatternLayout
log4j.appender.err.layout.ConversionPattern=%d %p %c{1}: %m%n
`,
		"log4j2.properties": `rootLogger=INFO,err
appender.err.type=Console
appender.err.name=err
appender.err.target=SYSTEM_ERR
appender.err.layout.type=PatternLayout
appender.err.layout.pattern=%d %p %c{1}: %m%n
`,
		"zoo.cfg": fmt.Sprintf(`dataDir=%s
clientPort=%d
clientPortAddress=%s
admin.enableServer=false
tickTime=500
maxSessionTimeout=600000
maxClientCnxns=0
forceSync=no
`, filepath.Join(c.Dir, "zookeeper"), c.ZooKeeper.Port, loopback),
	} {
		if err := os.WriteFile(filepath.Join(c.ConfDir(), name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}
