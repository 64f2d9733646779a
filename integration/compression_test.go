package integration

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/snappy"
)

func compressed(with string) option {
	return func(cfg *remora.Config) { cfg.Compression, cfg.Snappy = with, snappy.Codec }
}

// A meteredConn counts its bytes, both ways.
type meteredConn struct {
	net.Conn
	bytes *atomic.Int64
}

func (c meteredConn) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	c.bytes.Add(int64(n))
	return n, err
}

func (c meteredConn) Write(b []byte) (int, error) {
	c.bytes.Add(int64(len(b)))
	return c.Conn.Write(b)
}

// H14: the large cells take many blocks, in a request and in a reply.
func TestCompressedCellsComeBackWhole(t *testing.T) {
	name, ctx := createTable(t, "0000500"), t.Context()
	noise, text := make([]byte, 700<<10), bytes.Repeat([]byte("compressible "), 200_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	// Snappy is pure Java in the builds on Hadoop 3.3 and later. The rest need native code.
	runs := map[string]bool{remora.Gzip: true, remora.Snappy: atLeast("2.5") && !atLeast("3")}
	for _, codec := range []string{remora.Gzip, remora.Snappy} {
		if !runs[codec] {
			cfg, err := remora.ParseConfig(clusterURL())
			must(t, err)
			compressed(codec)(&cfg)
			_, err = remora.ConnectConfig(ctx, cfg)
			if wantErr(t, err, errors.ErrUnsupported); !strings.Contains(err.Error(), "SnappyCodec") || errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got %v, want a prompt error that names the codec", err)
			}
			t.Logf("feature: Compression with %s: refused", codec)
			continue
		}
		var traffic atomic.Int64
		table := connect(t, compressed(codec), func(cfg *remora.Config) {
			cfg.Dial = func(ctx context.Context, network, addr string) (net.Conn, error) {
				conn, err := new(net.Dialer).DialContext(ctx, network, addr)
				return meteredConn{conn, &traffic}, err
			}
		}).Table(name)
		must(t, table.Put(ctx, "large", hbase.Values{"d:noise": noise, "d:" + codec: text}))
		for _, reader := range []*remora.Table{table, connect(t).Table(name)} {
			rows, err := scanRows(ctx, reader, hbase.Scan{Prefix: "large", Columns: []string{"d:noise", "d:" + codec}})
			if must(t, err); !bytes.Equal(rows[0].Values()["d:noise"], noise) || !bytes.Equal(rows[0].Values()["d:"+codec], text) {
				t.Fatalf("with %s, the large row came back changed", codec)
			}
		}
		if n := traffic.Load(); n > int64(2*len(noise)+len(text)/2) {
			t.Errorf("with %s, %d bytes were sent and received", codec, n)
		}

		keys := numbered(0, 1000, 1)
		together(t, len(keys), func(i int) error {
			return errors.Join(table.Put(ctx, keys[i], hbase.Values{"d:v": valueOf(keys[i])}), getFilled(ctx, table, keys[i]))
		})
		equal(t, "keys", scanKeys(t, table, hbase.Scan{Stop: "large"}), keys)
		n, err := table.Increment(ctx, "n", "e:"+codec, 2)
		equal(t, "the counter", fmt.Sprint(n, err), "2 <nil>")

		small := connect(t, compressed(codec), func(cfg *remora.Config) { cfg.MaxReplySize = 1 << 20 }).Table(name)
		_, err = scanRows(ctx, small, hbase.Scan{Prefix: "large", Columns: []string{"d:" + codec}})
		wantErr(t, err, hbase.ErrTooLarge)
		must(t, getFilled(ctx, small, keys[0]))
		t.Logf("feature: Compression with %s: yes", codec)
	}
}
