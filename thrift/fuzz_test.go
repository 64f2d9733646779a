package thrift_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/thrift"
)

// A parrot is a server that greets properly, and gives every other call the same body.
type parrot struct {
	net.Conn
	api    byte
	body   []byte
	reply  bytes.Reader
	served *atomic.Int32
}

func (p *parrot) Write(call []byte) (int, error) {
	header, body := bytes.Clone(call[:8+int(call[7])+4]), p.body
	switch header[3] = 2; {
	case bytes.Contains(header, []byte("getThriftServerType")):
		body = []byte{8, 0, 0, 0, 0, 0, p.api, 0}
	case bytes.Contains(header, []byte("scannerOpen")) || bytes.Contains(header, []byte("openScanner")):
		body = []byte{8, 0, 0, 0, 0, 0, 1, 0}
	case p.served.Add(1) > 40: // a scan could go on for ever
		return 0, io.ErrClosedPipe
	}
	p.reply.Reset(append(header, body...))
	return len(call), nil
}

func (p *parrot) Read(b []byte) (int, error) { return p.reply.Read(b) }
func (*parrot) SetDeadline(time.Time) error  { return nil }
func (*parrot) Close() error                 { return nil }

// No reply makes a client panic or hang.
func FuzzReply(f *testing.F) {
	text := func(s string) string { return string(binary.BigEndian.AppendUint32(nil, uint32(len(s)))) + s }
	for _, body := range []string{
		"\x00", "\x02\x00\x00\x01\x00", "\x0c\x00\x00\x00\x00", "\x0f\x00\x00\x0c\x00\x00\x00\x01\x00\x00", "\x0f\x00\x00\x0c\x7f\xff\xff\xff",
		"\x0d\x00\x00\x0b\x0c\x00\x00\x00\x01" + text("d:") + "\x00\x00",
		"\x0f\x00\x00\x0c\x00\x00\x00\x01\x0b\x00\x01" + text("r") + "\x0f\x00\x03\x0c\x00\x00\x00\x01\x00\x00\x00",
		"\x0c\x00\x01\x0b\x00\x01" + text("java.io.IOException: a.b.NoSuchColumnFamilyException: x") + "\x00\x00",
	} {
		f.Add([]byte(body), false)
		f.Add([]byte(body), true)
	}
	f.Fuzz(func(t *testing.T, body []byte, second bool) {
		api, served, ctx := byte(1), new(atomic.Int32), t.Context()
		if second {
			api = 2
		}
		client, err := thrift.ConnectConfig(ctx, remora.Config{
			Thrift: remora.ThriftConfig{Servers: []string{"parrot:1"}, API: int(api)}, Attempts: 1, MaxReplySize: 1 << 20,
			Dial: func(context.Context, string, string) (net.Conn, error) {
				return &parrot{api: api, body: body, served: served}, nil
			},
		})
		must(t, err)
		defer client.Close()
		table, a := client.Table("t"), admin.New(client)
		_, _ = a.DescribeTable(ctx, "t")
		_, _ = a.Regions(ctx, "t")
		_, _ = a.ListTables(ctx)
		_, _ = a.ListNamespaces(ctx)
		_, _ = table.Increment(ctx, "r", "d:n", 1)
		_, _ = table.Batch(ctx, hbase.NewAppend("r").Set("d:a", nil), hbase.NewAppend("r").Set("d:b", nil))
		_, _ = table.GetMany(ctx, []string{"r", "s"})
		_, _ = table.Read(ctx, hbase.Get{Key: "r", Versions: 2})
		last := ""
		for row, err := range table.Scan(ctx, hbase.Scan{}) {
			if err == nil && row.Key <= last {
				t.Fatalf("the scan went from %q to %q", last, row.Key)
			}
			last = row.Key
		}
	})
}
