package remoratest_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/filter"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/remoratest"
)

// A recorder keeps what is written to a socket.
type recorder struct {
	net.Conn
	mu      sync.Mutex
	written bytes.Buffer
}

func (r *recorder) Write(b []byte) (int, error) {
	r.mu.Lock()
	r.written.Write(b)
	r.mu.Unlock()
	return r.Conn.Write(b)
}

func oneServer(t *testing.T) (*remoratest.Cluster, *remora.Table) {
	t.Helper()
	cluster := remoratest.Start(t, remoratest.Config{InMemory: true, Servers: 1})
	return cluster, cluster.CreateTable("t", "d")
}

// conversations returns what a client sends on each of its sockets, and to where. On a
// fake clock, every cluster has the same addresses and the same names for its regions.
func conversations(t *testing.T) (sent []*recorder) {
	t.Helper()
	var mu sync.Mutex
	cluster, _ := oneServer(t)
	cfg := cluster.ClientConfig()
	cfg.Dial = func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := cluster.ClientConfig().Dial(ctx, network, addr)
		mu.Lock()
		defer mu.Unlock()
		sent = append(sent, &recorder{Conn: conn})
		return sent[len(sent)-1], err
	}
	client, err := remora.ConnectConfig(t.Context(), cfg)
	wantErr(t, "connect", err, nil)
	defer client.Close()
	table, put := client.Table("t"), hbase.NewPut("r").Set("d:q", []byte("v"))
	_, batchErr := table.Batch(t.Context(), put, hbase.NewDelete("s", "d"), hbase.NewIncrement("t").Add("d:n", 1))
	_, checkErr := table.CheckAndMutate(t.Context(), hbase.IfAbsent("d:x"), put, put)
	_, countErr := table.Count(t.Context(), hbase.Scan{Filter: filter.Or(filter.PrefixFilter{Prefix: "r"}, filter.Number("d:n", filter.Less, 1.5))})
	wantErr(t, "the calls", errors.Join(batchErr, checkErr, countErr), nil)
	return sent
}

// The fuzzer's bytes are laid over those of a real conversation. Whatever that makes, the
// cluster must go on serving others.
func FuzzServer(f *testing.F) {
	for i := range uint16(60) {
		f.Add(uint8(i), i*7, []byte{byte(i * 37)})
	}
	f.Fuzz(func(t *testing.T, socket uint8, offset uint16, noise []byte) {
		var stream []byte
		synctest.Test(t, func(t *testing.T) {
			sent := conversations(t)
			stream = sent[int(socket)%len(sent)].written.Bytes()
		})
		copy(stream[int(offset)%len(stream):], noise)
		synctest.Test(t, func(t *testing.T) {
			cluster, table := oneServer(t)
			for _, addr := range []string{cluster.Addr(), "127.0.0.1:2"} {
				conn, err := cluster.ClientConfig().Dial(t.Context(), "tcp", addr)
				wantErr(t, "dial", err, nil)
				_ = conn.SetDeadline(time.Now().Add(time.Second))
				go func() { _, _ = conn.Write(stream) }() // the server may hang up
				_, _ = io.Copy(io.Discard, conn)
				conn.Close()
			}
			wantErr(t, "a later put", table.Put(t.Context(), "later", hbase.Values{"d:q": nil}), nil)
		})
	})
}
