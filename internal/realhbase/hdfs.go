//go:build unix

package realhbase

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
)

// planHDFS adds a NameNode and a DataNode, and returns their settings.
func (c *Cluster) planHDFS(port int) map[string]string {
	const hdfs = "org.apache.hadoop.hdfs.server."
	c.hdfs = []*Daemon{
		c.server("namenode", port, "NameNode RPC up at", "-Xmx512m", quickJIT, smallGC, hdfs+"namenode.NameNode"),
		c.server("datanode", 0, "Successfully sent block report", "-Xmx512m", quickJIT, smallGC, hdfs+"datanode.DataNode"),
	}
	root, anyPort := fmt.Sprintf("hdfs://%s:%d", loopback, port), loopback+":0"
	return map[string]string{
		"hbase.rootdir":                    root + "/hbase",
		"hbase.lease.recovery.first.pause": "200",
		"hbase.lease.recovery.pause":       "200",
		"fs.defaultFS":                     root,
		"hadoop.tmp.dir":                   filepath.Join(c.Dir, "hdfs"),
		"dfs.replication":                  "1",
		"dfs.heartbeat.interval":           "1",
		"dfs.namenode.safemode.extension":  "0",
		"dfs.permissions.enabled":          "false",
		"dfs.namenode.http-address":        anyPort,
		"dfs.datanode.hostname":            "localhost",
		"dfs.datanode.address":             anyPort,
		"dfs.datanode.ipc.address":         anyPort,
		"dfs.datanode.http.address":        anyPort,
	}
}

func (c *Cluster) startHDFS(ctx context.Context) error {
	if c.hdfs == nil {
		return nil
	}
	format := *c.hdfs[0]
	format.args = append(slices.Clone(format.args), "-format")
	defer format.Kill()
	if err := format.start(); err != nil {
		return err
	}
	select {
	case <-format.exited:
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := startAll(c.hdfs...); err != nil {
		return err
	}
	return awaitAll(ctx, c.hdfs...)
}
