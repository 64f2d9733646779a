package integration

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/faultproxy"
	"github.com/remora-hbase/remora/internal/pb"
)

func javaException(class string) *pb.NameBytesPair {
	return &pb.NameBytesPair{Name: new("org.apache.hadoop.hbase." + class), Value: []byte("injected")}
}

// scramble shuffles a Multi's reply to gets of one cell each. It fails one row,
// and the whole of the region that holds another.
func scramble(e *faultproxy.Exchange, failedRow, inFailedRegion string) error {
	var (
		request pb.MultiRequest
		reply   pb.MultiResponse
		block   []byte
	)
	if err := errors.Join(proto.Unmarshal(e.Param, &request), proto.Unmarshal(e.Result, &reply)); err != nil {
		return err
	}
	for i, region := range reply.GetRegionActionResult() {
		rows, cells := map[uint32]string{}, map[uint32][]byte{}
		for _, action := range request.GetRegionAction()[i].GetAction() {
			rows[action.GetIndex()] = string(action.GetGet().GetRow())
		}
		entries := region.GetResultOrException()
		for _, entry := range entries {
			size := 4 + binary.BigEndian.Uint32(e.Cells)
			cells[entry.GetIndex()], e.Cells = e.Cells[:size], e.Cells[size:]
		}
		if slices.ContainsFunc(entries, func(entry *pb.ResultOrException) bool { return rows[entry.GetIndex()] == inFailedRegion }) {
			region.ResultOrException, region.Exception = nil, javaException("exceptions.FailedSanityCheckException")
			continue
		}
		rand.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
		for _, entry := range entries {
			if rows[entry.GetIndex()] == failedRow {
				entry.Result, entry.Exception = nil, javaException("regionserver.NoSuchColumnFamilyException")
			} else {
				block = append(block, cells[entry.GetIndex()]...)
			}
		}
	}
	var err error
	e.Cells = block
	e.Result, err = proto.Marshal(&reply)
	return err
}

// W4.
func TestShuffledMultiAnswersEachAction(t *testing.T) {
	client, tap := tapped(t)
	table := client.Table(createTable(t, numbered(10, 60, 10)...))
	keys := numbered(0, 60, 1)
	fill(t, table, keys)
	tap.SetHook(func(e *faultproxy.Exchange) faultproxy.Verdict {
		if isMulti(e) {
			if err := scramble(e, keys[5], keys[25]); err != nil {
				t.Error(err)
			}
		}
		return faultproxy.Forward
	})

	// The proxy changes only Multis. A slow server can make a get travel alone.
	eventually(t, func() error {
		rows, err := table.GetMany(t.Context(), keys)
		for key, row := range rows {
			must(t, checkFilled(row, key))
		}
		missing := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return rows[key].Key != "" })
		if want := append([]string{keys[5]}, keys[20:30]...); !slices.Equal(missing, want) || !errors.Is(err, hbase.ErrFamilyNotFound) {
			return fmt.Errorf("rows %q failed, with %w; want %q", missing, err, want)
		}
		return nil
	})
}

func TestBadRequestsFailOnlyTheirCallers(t *testing.T) {
	needs(t, "1.4", "a server's limit on cells")
	// HBase fails a region's whole run of puts for one cell that is too large.
	client, tap := tapped(t, func(cfg *remora.Config) { cfg.Attempts = 1 })
	name := createTable(t, "0000200")
	must(t, newAdmin(t).AlterTable(t.Context(), name, func(schema *hbase.TableSchema) error {
		schema.Set("hbase.server.keyvalue.maxsize", "1000")
		return nil
	}))
	table, keys := client.Table(name), numbered(0, 400, 1)
	fill(t, table, keys)
	tap.SetDelay(5 * time.Millisecond)
	shared := tap.count(func(e *faultproxy.Exchange) bool {
		return isMulti(e) && strings.Contains(string(e.Result), "exceeds limit")
	})

	together(t, len(keys), func(i int) error {
		for range 5 {
			var err error
			switch key := keys[i]; i % 20 {
			case 0:
				err = table.Put(t.Context(), key, hbase.Values{"d:v": make([]byte, 2000)})
				if err == nil || !strings.Contains(err.Error(), "exceeds limit") {
					return fmt.Errorf("an oversized cell gave %w", err)
				}
			case 1:
				if err = table.Put(t.Context(), key, values("nope:v=x")); !errors.Is(err, hbase.ErrFamilyNotFound) {
					return fmt.Errorf("a put to an unknown family gave %w", err)
				}
			case 2:
				if _, err = table.Get(t.Context(), key, "nope"); !errors.Is(err, hbase.ErrFamilyNotFound) {
					return fmt.Errorf("a get of an unknown family gave %w", err)
				}
			default:
				if err := errors.Join(table.Put(t.Context(), key, hbase.Values{"d:v": valueOf(key)}), getFilled(t.Context(), table, key)); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if shared.Load() == 0 {
		t.Error("no oversized cell shared a Multi")
	}
}

// W5.
func TestDamagedRepliesAreErrors(t *testing.T) {
	needs(t, "1.4", "a cell block in the reply to a get")
	name := createTable(t)
	keys := numbered(0, 3, 1)
	fill(t, connect(t).Table(name), keys)
	for what, c := range map[string]struct {
		damage func(*faultproxy.Exchange)
		want   error
	}{
		"short block":       {func(e *faultproxy.Exchange) { e.Cells = e.Cells[:len(e.Cells)-1] }, hbase.ErrMalformedReply},
		"no block":          {func(e *faultproxy.Exchange) { e.Cells = nil }, hbase.ErrMalformedReply},
		"long block":        {func(e *faultproxy.Exchange) { e.Cells = append(e.Cells, e.Cells...) }, hbase.ErrMalformedReply},
		"wrong key length":  {func(e *faultproxy.Exchange) { e.Cells[7]++ }, hbase.ErrMalformedReply},
		"huge value length": {func(e *faultproxy.Exchange) { e.Cells[8] = 0x7f }, hbase.ErrMalformedReply},
		"huge row length":   {func(e *faultproxy.Exchange) { e.Cells[12] = 0x7f }, hbase.ErrMalformedReply},
		"another row":       {func(e *faultproxy.Exchange) { e.Cells[14]++ }, hbase.ErrMalformedReply},
		"not protobuf":      {func(e *faultproxy.Exchange) { e.Result = []byte{0xff} }, hbase.ErrMalformedReply},
		"not a frame":       {func(e *faultproxy.Exchange) { e.Raw = []byte("HTTP/1.1 400 Bad Request\r\n") }, hbase.ErrMalformedReply},
		"huge frame": {func(e *faultproxy.Exchange) {
			e.Raw = e.Frame()
			e.Raw[0] = 0x7f
		}, hbase.ErrTooLarge},
	} {
		client, tap := tapped(t)
		table := client.Table(name)
		var damaging atomic.Bool
		tap.SetHook(func(e *faultproxy.Exchange) faultproxy.Verdict {
			if damaging.Load() && (e.Method() == "Get" || isMulti(e)) {
				c.damage(e)
			}
			return faultproxy.Forward
		})
		damaging.Store(true)
		if err := getFilled(t.Context(), table, keys[0]); !errors.Is(err, c.want) {
			t.Errorf("get with %s: got %v, want %v", what, err, c.want)
		}
		rows, err := table.GetMany(t.Context(), keys)
		if !errors.Is(err, c.want) {
			t.Errorf("get many with %s: got %v, want %v", what, err, c.want)
		}
		for key, row := range rows {
			must(t, checkFilled(row, key))
		}
		damaging.Store(false)
		must(t, getFilled(t.Context(), table, keys[0]))
	}
}

func TestOversizedRowFailsOnlyItsReader(t *testing.T) {
	name := createTable(t)
	keys := numbered(0, 100, 1)
	table := connect(t, func(cfg *remora.Config) { cfg.MaxReplySize = 100 << 10 }).Table(name)
	fill(t, table, keys)
	must(t, table.Put(t.Context(), keys[50], hbase.Values{"d:v": make([]byte, 200<<10)}))
	together(t, len(keys), func(i int) error {
		err := getFilled(t.Context(), table, keys[i])
		if i == 50 && errors.Is(err, hbase.ErrTooLarge) {
			return nil
		}
		return err
	})
}

func TestLostWriteIsRetriedOrReportedAsUnknown(t *testing.T) {
	name := createTable(t)
	client, tap := tapped(t)
	tap.onNth(1, isMethod("Mutate"), cut)
	must(t, client.Table(name).Put(t.Context(), "retried", values("d:q=v")))

	once, onceTap := tapped(t, func(cfg *remora.Config) { cfg.Attempts = 1 })
	onceTap.onNth(1, isMethod("Mutate"), cut)
	wantErr(t, once.Table(name).Put(t.Context(), "cut", values("d:q=v")), hbase.ErrOutcomeUnknown)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	tap.onNth(1, isMethod("Mutate"), func(*faultproxy.Exchange) faultproxy.Verdict {
		cancel()
		return faultproxy.Lose
	})
	wantErr(t, client.Table(name).Put(ctx, "cancelled", values("d:q=v")), context.Canceled, hbase.ErrOutcomeUnknown)

	err := client.Table(name).Put(ctx, "never sent", values("d:q=v"))
	if !errors.Is(err, context.Canceled) || errors.Is(err, hbase.ErrOutcomeUnknown) {
		t.Errorf("a put under a cancelled context gave %v", err)
	}
	equal(t, "rows", scanKeys(t, client.Table(name), hbase.Scan{}), []string{"cancelled", "cut", "retried"})
}

func TestTimeoutNamesTheLastRealCause(t *testing.T) {
	name := createTable(t)
	client, tap := tapped(t, func(cfg *remora.Config) { cfg.Timeout = 2 * time.Second })
	tap.SetHook(func(e *faultproxy.Exchange) faultproxy.Verdict {
		if e.Method() == "Get" {
			e.Throw("org.apache.hadoop.hbase.RegionTooBusyException")
		}
		return faultproxy.Forward
	})
	err := getFilled(context.Background(), client.Table(name), "r")
	wantErr(t, err, context.DeadlineExceeded)
	cause, _ := errors.AsType[*hbase.ServerError](err)
	if e := details(t, err); cause == nil || cause.Name() != "RegionTooBusyException" || e.Server != cause.Server ||
		e.Step != hbase.StepRequest || e.Attempts < 2 || e.Op != "get" || e.Table != name {
		t.Errorf("got %v (%+v)", err, *e)
	}
}

func TestSocketsClosedWhileIdleCostNoCall(t *testing.T) {
	client, tap := tapped(t)
	table := client.Table(createTable(t))
	for range 5 {
		fill(t, table, []string{"r"})
		must(t, getFilled(t.Context(), table, "r"))
		equal(t, "keys", scanKeys(t, table, hbase.Scan{}), []string{"r"})
		tap.CutAll()
	}
}
