//go:build unix && realhbase

package command

import (
	"testing"

	"github.com/remora-hbase/remora/internal/realhbase"
)

func TestDoctorKnowsTheStockThriftServers(t *testing.T) {
	useCluster(t)
	succeed(t, root, "remora create users d; remora put users a d:q=1")
	for _, c := range []struct {
		opts                  realhbase.ThriftOptions
		scheme, query, speaks string
	}{
		{realhbase.ThriftOptions{API: 1}, "hbase+thrift://", "", "speaks Thrift"},
		{realhbase.ThriftOptions{API: 2, Flags: []string{"-f"}}, "hbase+thrift2://", "?framed=true", "speaks framed Thrift"},
	} {
		server, err := cluster.StartThrift(t.Context(), c.opts)
		must(t, err)
		want(t, succeed(t, root, "remora doctor --timeout 1m --url '"+c.scheme+server.Addr()+c.query+"'"), "ok   thrift", "users: its first row was read")
		for _, wrong := range []string{"", "hbase+rpc://"} {
			output, _ := bash(t, root, "remora doctor --url "+wrong+server.Addr())
			want(t, output, c.speaks, "use hbase+thrift://"+server.Addr()+c.query+",")
		}
		output, _ := bash(t, root, "remora doctor --url 'hbase+thrift://"+server.Addr()+"?framed=true'")
		want(t, output, "fail thrift")
		t.Log(output)
		server.Kill()
	}
}
