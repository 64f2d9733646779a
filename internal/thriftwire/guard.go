package thriftwire

import (
	"context"
	"fmt"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/remora-hbase/remora/hbase"
)

// MaxDepth is how deeply a field that is not known can be nested. Those that are known
// have a depth of six at most.
const MaxDepth = 32

// About what a decoded struct or string takes beyond its bytes, counting the mutation or
// the edit that is made from it.
const structCost, stringCost = 160, 24

// A guard is a protocol that counts what a message holds, since one byte of it can
// stand for a struct.
type guard struct {
	thrift.TProtocol
	stream   *stream
	elements int
}

func (g *guard) count(n int, err error) error {
	if g.elements += n; err == nil && g.elements > g.stream.limits.Elements {
		return g.stream.fail(fmt.Errorf("%w: the message's lists are past the limit of %d elements", hbase.ErrTooLarge, g.stream.limits.Elements))
	}
	return err
}

func (g *guard) ReadListBegin(ctx context.Context) (thrift.TType, int, error) {
	kind, n, err := g.TProtocol.ReadListBegin(ctx)
	return kind, n, g.count(n, err)
}

func (g *guard) ReadSetBegin(ctx context.Context) (thrift.TType, int, error) {
	return g.ReadListBegin(ctx) // the two have one form
}

func (g *guard) ReadMapBegin(ctx context.Context) (key, value thrift.TType, n int, err error) {
	key, value, n, err = g.TProtocol.ReadMapBegin(ctx)
	return key, value, n, g.count(n, err)
}

func (g *guard) ReadStructBegin(ctx context.Context) (string, error) {
	g.stream.owed += structCost
	return g.TProtocol.ReadStructBegin(ctx)
}

func (g *guard) ReadString(ctx context.Context) (string, error) {
	g.stream.owed += stringCost
	return g.TProtocol.ReadString(ctx)
}

func (g *guard) ReadBinary(ctx context.Context) ([]byte, error) {
	g.stream.owed += stringCost
	return g.TProtocol.ReadBinary(ctx)
}

func (g *guard) Skip(ctx context.Context, kind thrift.TType) error {
	return thrift.Skip(ctx, g, kind, MaxDepth)
}
