// Package thrift connects to a cluster through its Thrift servers, for programs that can
// reach nothing else. It returns the same Client as package remora does.
//
// Its pool looks at each socket before using it, so one that the server closed while idle
// costs no call. What Thrift cannot express fails with [errors.ErrUnsupported] before
// anything is sent.
package thrift

import (
	"context"
	"fmt"

	"github.com/remora-hbase/remora"
)

// Connect is remora.Connect, and also takes these URLs:
//
//	hbase+thrift://host1:9090,host2?framed=true
//	hbase+thrift2://host:9090
func Connect(ctx context.Context, url string) (*remora.Client, error) {
	cfg, err := remora.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("configuration: %w", err)
	}
	return ConnectConfig(ctx, cfg)
}

// ConnectConfig is remora.ConnectConfig, and also takes a Config with Thrift.Servers. It
// then returns once one of them has answered.
func ConnectConfig(ctx context.Context, cfg remora.Config) (*remora.Client, error) {
	if len(cfg.Thrift.Servers) == 0 {
		return remora.ConnectConfig(ctx, cfg)
	}
	return remora.ConnectWith(ctx, cfg, open)
}
