package rpc

import (
	"testing"

	"github.com/remora-hbase/remora/internal/wire"
)

func TestOnlyABatchSharesARequestBetweenLargeWrites(t *testing.T) {
	for _, c := range []struct {
		size  int
		batch bool
		want  int
	}{{largeWrite - 1, false, writeLane}, {largeWrite, false, loneLane}, {largeWrite, true, writeLane}} {
		g := Group{batch: c.batch}
		if got := g.laneFor(&wire.Action{Class: wire.Write, Cells: make([]byte, c.size)}); got != c.want {
			t.Errorf("%+v: got lane %d", c, got)
		}
	}
}
