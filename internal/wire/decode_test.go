package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/faultproxy"
	"github.com/remora-hbase/remora/internal/pb"
)

var anyRow = rapid.Custom(func(t *rapid.T) hbase.Row {
	cells := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) hbase.Cell {
		return hbase.Cell{
			Family: rapid.StringN(1, 5, 20).Draw(t, "family"), Qualifier: rapid.String().Draw(t, "qualifier"),
			Timestamp: rapid.Int64().Draw(t, "timestamp"), Value: rapid.SliceOf(rapid.Byte()).Draw(t, "value"),
		}
	}), 0, 4).Draw(t, "cells")
	if len(cells) == 0 {
		return hbase.Row{}
	}
	return hbase.Row{Key: anyKey.Draw(t, "key"), Cells: cells}
})

// result encodes a row as a server would: inline, or by adding to a cell block.
func result(row hbase.Row, inline bool, block *[]byte) *pb.Result {
	r := &pb.Result{}
	for _, c := range row.Cells {
		if inline {
			r.Cell = append(r.Cell, &pb.Cell{
				Row: []byte(row.Key), Family: []byte(c.Family), Qualifier: []byte(c.Qualifier), Timestamp: new(uint64(c.Timestamp)), Value: c.Value,
			})
		} else {
			*block = AppendCell(*block, row.Key, c.Family, c.Qualifier, c.Timestamp, CellPut, c.Value)
			r.AssociatedCellCount = new(int32(len(row.Cells)))
		}
	}
	return r
}

// W4.
func TestMultiRepliesInAnyOrderAndForm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var (
			reply    pb.MultiResponse
			block    []byte
			ends     []int
			wantRows []hbase.Row
			wantErrs []string
		)
		for range rapid.IntRange(1, 3).Draw(t, "regions") {
			region := &pb.RegionActionResult{}
			if rapid.IntRange(0, 3).Draw(t, "region fails") == 0 {
				region.Exception = &pb.NameBytesPair{Name: new("a.Region"), Value: []byte("a.Region: gone\n\tat x")}
			}
			n, first := rapid.IntRange(1, 4).Draw(t, "actions"), len(wantRows)
			wantRows, wantErrs = append(wantRows, make([]hbase.Row, n)...), append(wantErrs, slices.Repeat([]string{"Region: gone"}, n)...)
			for _, i := range rapid.Permutation([]int{first, first + 1, first + 2, first + 3}[:n]).Draw(t, "order") {
				entry := &pb.ResultOrException{Index: new(uint32(i))}
				switch {
				case region.Exception != nil:
					continue
				case rapid.IntRange(0, 3).Draw(t, "action fails") == 0:
					entry.Exception, wantErrs[i] = &pb.NameBytesPair{Name: new("a.B$Action")}, "Action"
				default:
					wantRows[i], wantErrs[i] = anyRow.Draw(t, "row"), ""
					entry.Result = result(wantRows[i], rapid.Bool().Draw(t, "inline"), &block)
				}
				region.ResultOrException = append(region.ResultOrException, entry)
			}
			reply.RegionActionResult, ends = append(reply.RegionActionResult, region), append(ends, len(wantRows))
		}

		outcomes := make([]Outcome, len(wantRows))
		if err := DecodeMulti(&Reply{Body: Marshal(&reply), Cells: block}, "rs", ends, outcomes); err != nil {
			t.Fatal(err)
		}
		clear(block) // rows must not point into it
		for i, o := range outcomes {
			var got string
			if o.Err != nil {
				got = o.Err.Error()
			}
			if diff := cmp.Diff(wantRows[i], o.Row, cmpopts.EquateEmpty()); diff != "" || got != wantErrs[i] || o.Ran != (got == "Action") {
				t.Fatalf("action %d: error %q, want %q; %s", i, got, wantErrs[i], diff)
			}
		}
	})
}

func TestMultiReplyMustAnswerEachActionOnce(t *testing.T) {
	region := func(indexes ...uint32) *pb.RegionActionResult {
		r := &pb.RegionActionResult{}
		for _, i := range indexes {
			r.ResultOrException = append(r.ResultOrException, &pb.ResultOrException{Index: &i, Result: &pb.Result{}})
		}
		return r
	}
	for what, regions := range map[string][]*pb.RegionActionResult{
		"an action left out":      {region(0), region(2)},
		"an action twice":         {region(0, 0), region(2)},
		"another region's action": {region(0, 1), region(1)},
		"too few regions":         {region(0, 1)},
		"too many regions":        {region(0, 1), region(2), region()},
	} {
		outcomes := make([]Outcome, 3)
		err := DecodeMulti(&Reply{Body: Marshal(&pb.MultiResponse{RegionActionResult: regions})}, "rs", []int{2, 3}, outcomes)
		if !errors.Is(errors.Join(err, outcomes[1].Err), hbase.ErrMalformedReply) {
			t.Errorf("%s: got %v", what, err)
		}
	}
}

var sampleRow = hbase.Row{Key: "row", Cells: []hbase.Cell{
	{Family: "f", Qualifier: "a", Value: []byte("1")}, {Family: "f", Qualifier: "b", Value: []byte("2")},
}}

func sampleGet() (body, cells []byte) {
	body = Marshal(&pb.GetResponse{Result: result(sampleRow, false, &cells)})
	return body, cells
}

// W5.
func TestEveryCutOfACellBlockIsAnError(t *testing.T) {
	body, cells := sampleGet()
	for n := range len(cells) {
		if _, err := DecodeSingle(&Reply{Body: body, Cells: cells[:n:n]}, "", Plain); !errors.Is(err, hbase.ErrMalformedReply) {
			t.Errorf("%d of %d bytes gave %v", n, len(cells), err)
		}
	}
}

func TestAppendingToAValueLeavesTheRowAlone(t *testing.T) {
	body, cells := sampleGet()
	o, err := DecodeSingle(&Reply{Body: body, Cells: cells}, "", Plain)
	if err != nil {
		t.Fatal(err)
	}
	_ = append(o.Row.Cells[0].Value, "xx"...)
	if diff := cmp.Diff(sampleRow, o.Row); diff != "" {
		t.Error(diff)
	}
}

func samplePage() (body, cells []byte) {
	result(sampleRow, false, &cells)
	return Marshal(&pb.ScanResponse{
		CellsPerResult: []uint32{1, 1}, PartialFlagPerResult: []bool{true, false},
		ScannerId: new(uint64(7)), MoreResults: new(true), MoreResultsInRegion: new(false),
	}), cells
}

func TestPageDecoding(t *testing.T) {
	var p Page
	body, cells := samplePage()
	if err := p.Decode(&Reply{Body: body, Cells: cells}); err != nil || len(p.Pieces) != 2 ||
		!p.Pieces[0].Partial || p.Pieces[1].Partial || *p.Scanner != 7 || p.ScanDone || !p.RegionDone {
		t.Errorf("got %+v, %v", p, err)
	}
	if err := p.Decode(&Reply{Body: Marshal(&pb.ScanResponse{HeartbeatMessage: new(true)})}); err != nil || p.RegionDone || p.ScanDone {
		t.Errorf("an empty heartbeat gave %+v, %v", p, err)
	}
	if err := p.Decode(&Reply{}); !errors.Is(err, hbase.ErrMalformedReply) {
		t.Errorf("the reply of a closed scanner gave %v", err)
	}
}

func sampleFrame(cells []byte) []byte {
	return (&faultproxy.Exchange{Header: &pb.RequestHeader{CallId: new(uint32(5))}, Result: []byte("body"), Cells: cells}).Frame()
}

func readFrom(stream []byte, limit int) (Reply, error) {
	return ReadReply(bufio.NewReader(bytes.NewReader(stream)), "rs", limit)
}

func TestRepliesOfEverySize(t *testing.T) {
	for _, size := range []int{0, 1, 1 << 10, 4<<20 - 20, 4 << 20, 20 << 20} {
		cells := bytes.Repeat([]byte("0123456"), size/7+1)[:size]
		r, err := readFrom(sampleFrame(cells), 1<<30)
		if err != nil || r.Err != nil || r.ID != 5 || string(r.Body) != "body" || !bytes.Equal(r.Cells, cells) {
			t.Errorf("%d bytes of cells gave %d, %v, %v", size, len(r.Cells), r.Err, err)
		}
		r.Release()
	}
}

func TestExceptionWithALongStack(t *testing.T) {
	const class = "org.apache.hadoop.hbase.TableNotFoundException"
	e := faultproxy.Exchange{Header: &pb.RequestHeader{CallId: new(uint32(5))}}
	e.Exception = &pb.ExceptionResponse{
		ExceptionClassName: new(class), DoNotRetry: new(true),
		StackTrace: new(class + ": " + class + ": users" + strings.Repeat("\n\tat x", 5000)),
	}
	r, err := readFrom(e.Frame(), 1<<20)
	got, _ := errors.AsType[*hbase.ServerError](r.Err)
	if err != nil || !errors.Is(r.Err, hbase.ErrTableNotFound) || got.Error() != "TableNotFoundException: users" || !got.DoNotRetry || got.Server != "rs" {
		t.Errorf("got %v, %v", r.Err, err)
	}
}

func TestFalseLengthsAllocateLittle(t *testing.T) {
	frame := sampleFrame(nil)
	frame[0] = 0x0f // 240 MiB
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if _, err := readFrom(frame, 256<<20); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a frame that was cut short gave %v", err)
	}
	if r, err := readFrom(frame, 1<<20); err == nil || r.ID != 5 || !errors.Is(r.Err, hbase.ErrTooLarge) {
		t.Errorf("a frame past the limit gave %+v, %v", r, err)
	}
	if _, err := readFrom([]byte("HTTP/1.1 400 Bad Request"), 1<<31-1); !errors.Is(err, hbase.ErrMalformedReply) {
		t.Errorf("HTTP gave %v", err)
	}
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 8<<20 {
		t.Errorf("%d bytes were allocated", used)
	}
}

func wantMalformed(t *testing.T, err error) {
	t.Helper()
	if err != nil && !errors.Is(err, hbase.ErrMalformedReply) {
		t.Fatalf("the error %v is not ErrMalformedReply", err)
	}
}

func FuzzReadReply(f *testing.F) {
	f.Add(sampleFrame([]byte("cells")))
	f.Add([]byte("HTTP/1.1 400"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		r, err := readFrom(stream, 1<<16)
		defer r.Release()
		if err == nil && len(r.Body)+len(r.Cells) >= len(stream) {
			t.Fatal("the reply is longer than its stream")
		}
	})
}

func FuzzDecodeSingle(f *testing.F) {
	body, cells := sampleGet()
	f.Add(body, cells)
	f.Add(Marshal(&pb.GetResponse{Result: result(sampleRow, true, nil)}), []byte{})
	f.Fuzz(func(t *testing.T, body, cells []byte) {
		for shape := range conditionalMulti + 1 {
			o, err := DecodeSingle(&Reply{Body: body, Cells: cells}, "", shape)
			if wantMalformed(t, err); (o.Row.Key == "") != (len(o.Row.Cells) == 0) {
				t.Fatalf("got %+v", o.Row)
			}
		}
	})
}

func FuzzDecodeMulti(f *testing.F) {
	var cells []byte
	body := Marshal(&pb.MultiResponse{RegionActionResult: []*pb.RegionActionResult{
		{ResultOrException: []*pb.ResultOrException{{Index: new(uint32(1)), Result: result(sampleRow, false, &cells)}, {Exception: &pb.NameBytesPair{}}}},
		{Exception: &pb.NameBytesPair{Name: new("E")}},
	}})
	f.Add(body, cells)
	f.Fuzz(func(t *testing.T, body, cells []byte) {
		wantMalformed(t, DecodeMulti(&Reply{Body: body, Cells: cells}, "rs", []int{2, 3}, make([]Outcome, 3)))
	})
}

func FuzzDecodePage(f *testing.F) {
	body, cells := samplePage()
	f.Add(body, cells)
	f.Fuzz(func(t *testing.T, body, cells []byte) {
		var p Page
		err := p.Decode(&Reply{Body: body, Cells: cells})
		if wantMalformed(t, err); err != nil {
			return
		}
		for _, piece := range p.Pieces {
			if row := piece.Row(); row.Key != string(piece.Key()) || len(row.Cells) != piece.Count {
				t.Fatalf("got %+v", row)
			}
		}
	})
}

func FuzzUnmarshalStored(f *testing.F) {
	f.Add([]byte("\xff\x00\x00\x00\x02idPBUF\x0a\x05\x0a\x01h\x10\x01"))
	f.Fuzz(func(t *testing.T, data []byte) { wantMalformed(t, UnmarshalStored(data, &pb.MetaRegionServer{})) })
}
