package integration

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/internal/doctor"
)

// diagnosis runs remora doctor, and returns its steps, and what those that did not pass said.
func diagnosis(t *testing.T, args string) (steps, trouble string) {
	t.Helper()
	status, stdout, stderr := command(t, "", "doctor --format json "+args)
	var findings []struct {
		Step, Target, Status, Detail, Fix string
		MS                                *float64
	}
	must(t, json.Unmarshal([]byte(stdout), &findings))
	for _, f := range findings {
		if steps += f.Step + ","; f.Status == "fail" || f.MS == nil {
			trouble += fmt.Sprintf("%s %s: %s; %s\n", f.Step, f.Target, f.Detail, f.Fix)
		}
	}
	equal(t, "the exit status, with "+trouble+stderr, status, min(len(trouble), 1))
	return steps, trouble
}

func says(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("no %q in %q", part, got)
		}
	}
}

func TestDoctorPassesAHealthyCluster(t *testing.T) {
	table := createTable(t, "g", "p")
	steps, trouble := diagnosis(t, table)
	equal(t, "the trouble", trouble, "")
	says(t, steps, "configuration,dns,zookeeper,znode,meta,login,regions,master,region server,region server,clock,read,")

	_, trouble = diagnosis(t, "nosuch")
	says(t, trouble, "read nosuch: table not found")
	must(t, newAdmin(t).DisableTable(t.Context(), table))
	_, trouble = diagnosis(t, table)
	says(t, trouble, "read "+table, "remora enable")
}

func TestDoctorFindsTheRightZNodeParent(t *testing.T) {
	for _, parent := range []string{"/hbase-unsecure", "/hbase/master"} {
		steps, trouble := diagnosis(t, "--url "+strings.TrimSuffix(clusterURL(), "/hbase")+parent)
		equal(t, "the steps", steps, "configuration,dns,zookeeper,znode,")
		says(t, trouble, "there is an HBase under /hbase;", "use "+clusterURL()+",")
	}
}

func TestDoctorNamesAnRPCPort(t *testing.T) {
	status, err := newAdmin(t).Status(t.Context())
	must(t, err)
	_, trouble := diagnosis(t, "--url "+status.Servers[0].Addr)
	says(t, trouble, "speaks HBase's own RPC, and not ZooKeeper", "use hbase+rpc://"+status.Servers[0].Addr)
}

func TestDoctorFindsAServerThatCannotBeReached(t *testing.T) {
	table := createTable(t, "g", "p")
	status, err := newAdmin(t).Status(t.Context())
	must(t, err)
	for _, server := range status.Servers {
		host, _, _ := net.SplitHostPort(server.Addr)
		for cause, fix := range map[error]string{
			&net.DNSError{Name: host, Err: "no such host", IsNotFound: true}: "add " + host + " to DNS",
			syscall.ECONNREFUSED: "publish this same port",
			syscall.ETIMEDOUT:    "firewall",
		} {
			cfg, err := remora.ParseConfig(clusterURL())
			cfg.Dial = func(ctx context.Context, network, addr string) (net.Conn, error) {
				if addr == server.Addr {
					return nil, &net.OpError{Op: "dial", Net: network, Err: cause}
				}
				return new(net.Dialer).DialContext(ctx, network, addr)
			}
			first := errors.New("no step failed")
			doctor.Examine(t.Context(), doctor.Patient{
				Config: func() (remora.Config, error) { return cfg, err }, Connect: remora.ConnectConfig, Tables: []string{table}, Patience: time.Minute,
			}, func(f doctor.Finding) {
				if f.Verdict == doctor.Failed && first != nil {
					says(t, f.Target+": "+f.Detail+"; "+f.Fix, server.Addr+": it advertises", fix, "regionserver.hostname")
					first = nil
				}
			})
			must(t, first)
		}
	}
}
