package wire

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
	"pgregory.net/rapid"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/faultproxy"
	"github.com/remora-hbase/remora/internal/pb"
	_ "github.com/remora-hbase/remora/internal/seeded"
)

// sameMessage fails unless encoded is want, with no field that package pb lacks.
func sameMessage(t rapid.TB, encoded []byte, want proto.Message) {
	t.Helper()
	got := want.ProtoReflect().New().Interface()
	if err := proto.Unmarshal(encoded, got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Fatal(diff)
	}
}

func region(name string) *pb.RegionSpecifier {
	return &pb.RegionSpecifier{Type: pb.RegionSpecifier_REGION_NAME.Enum(), Value: []byte(name)}
}

// anyKey crosses the sizes at which a length takes another byte.
var anyKey = rapid.Custom(func(t *rapid.T) string {
	return string(rapid.SliceOfN(rapid.Byte(), 1, 4).Draw(t, "head")) + strings.Repeat("k", rapid.SampledFrom([]int{0, 100, 120, 16380}).Draw(t, "tail"))
})

func TestFrameHoldsItsRequest(t *testing.T) {
	req := Request{Method: "Multi", Priority: SystemPriority, Param: []byte("param"), Cells: [][]byte{[]byte("ce"), nil, []byte("lls")}}
	stream := req.Append(AppendHeader([]byte(SimplePreamble), ClientService, "ada", ""), 300, 1500*time.Microsecond)
	if !bytes.HasPrefix(stream, []byte("HBas\x00P")) || !bytes.HasSuffix(stream, []byte("\x05paramcells")) {
		t.Errorf("the stream is %q", stream)
	}
	var got []*faultproxy.Exchange
	faultproxy.ReadRequests(bytes.NewReader(req.Append(stream, 301, -time.Second)), func(e *faultproxy.Exchange) bool {
		got = append(got, e)
		return true
	})
	if len(got) != 2 {
		t.Fatalf("the stream holds %d requests", len(got))
	}
	sameMessage(t, Marshal(got[0].Header), &pb.RequestHeader{
		CallId: new(uint32(300)), MethodName: new("Multi"), RequestParam: new(true),
		CellBlockMeta: &pb.CellBlockMeta{Length: new(uint32(5))}, Priority: new(uint32(200)), Timeout: new(uint32(2)),
	})
	if timeout := got[1].Header.GetTimeout(); timeout != 1 {
		t.Errorf("a deadline that has passed was sent as %d; zero would mean none", timeout)
	}
}

func TestGetEncoding(t *testing.T) {
	var a Action
	if err := a.Get(&hbase.Get{Key: "r", Columns: []string{"f", "f:", "g:a:b"}, Versions: 3}, true); err != nil {
		t.Fatal(err)
	}
	var req Request
	req.Single(RegionSpecifier("t,,1"), &a)
	sameMessage(t, req.Param, &pb.GetRequest{Region: region("t,,1"), Get: &pb.Get{
		Row: []byte("r"), MaxVersions: new(uint32(3)), ExistenceOnly: new(true),
		Column: []*pb.Column{
			{Family: []byte("f"), Qualifier: [][]byte{{}}},
			{Family: []byte("g"), Qualifier: [][]byte{[]byte("a:b")}},
			{Family: []byte("f")},
		},
	}})
}

func TestCellLayout(t *testing.T) {
	var a Action
	if err := a.Mutation(hbase.NewPut("r").Set("f:q", []byte("vv")), -1, Nonce{}); err != nil {
		t.Fatal(err)
	}
	const want = "\x00\x00\x00\x19" + "\x00\x00\x00\x0f" + "\x00\x00\x00\x02" + "\x00\x01r\x01fq" + "\x7f\xff\xff\xff\xff\xff\xff\xff\x04" + "vv"
	if string(a.Cells) != want {
		t.Errorf("got %q, want %q", a.Cells, want)
	}
}

func TestMultiEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var (
			req   Request
			want  pb.MultiRequest
			cells []byte
			index uint32
		)
		write := rapid.Bool().Draw(t, "write")
		req.StartMulti(0, 0)
		for _, name := range rapid.SliceOfN(anyKey, 1, 3).Draw(t, "regions") {
			var actions []*Action
			regionAction, first := &pb.RegionAction{Region: region(name)}, int(index)
			key := anyKey.Draw(t, "key")
			for range rapid.SampledFrom([]int{1, 2, 130}).Draw(t, "actions") {
				a, action := new(Action), &pb.Action{Index: new(index), Get: &pb.Get{Row: []byte(key)}}
				err := a.Get(&hbase.Get{Key: key}, false)
				if write {
					err = a.Mutation(hbase.NewDelete(key, "f", "g:q"), -1, Nonce{})
					action.Get, action.Mutation = nil, &pb.MutationProto{
						Row: []byte(key), MutateType: pb.MutationProto_DELETE.Enum(), AssociatedCellCount: new(int32(2)),
					}
					cells = AppendCell(cells, key, "f", "", ServerTime, CellDeleteFamily, nil)
					cells = AppendCell(cells, key, "g", "q", ServerTime, CellDeleteColumn, nil)
				}
				if err != nil {
					t.Fatal(err)
				}
				actions, regionAction.Action = append(actions, a), append(regionAction.Action, action)
				index++
			}
			req.AddRegion(RegionSpecifier(name), first, actions)
			want.RegionAction = append(want.RegionAction, regionAction)
		}
		var got pb.MultiRequest
		if err := proto.Unmarshal(req.Param, &got); err != nil || !proto.Equal(&got, &want) || !bytes.Equal(bytes.Join(req.Cells, nil), cells) {
			t.Fatalf("the Multi differs: %v", err)
		}
	})
}

func TestScanEncoding(t *testing.T) {
	spec, err := NewScanSpec(&hbase.Scan{Columns: []string{"f"}, Versions: 2, Reverse: true}, 4096)
	if err != nil {
		t.Fatal(err)
	}
	sameMessage(t, OpenScanner(RegionSpecifier("t,,1"), spec, Bound{Key: "z"}, Bound{"a", true}, Fetch{Results: 5, Limit: 7}).Param, &pb.ScanRequest{
		Region: region("t,,1"), NumberOfRows: new(uint32(5)), LimitOfRows: new(uint32(7)),
		ClientHandlesPartials: new(true), ClientHandlesHeartbeats: new(true),
		Scan: &pb.Scan{
			Column: []*pb.Column{{Family: []byte("f")}}, MaxVersions: new(uint32(2)), MaxResultSize: new(uint64(4096)), Reversed: new(true), LoadColumnFamiliesOnDemand: new(false),
			StartRow: []byte("z"), IncludeStartRow: new(false), StopRow: []byte("a"), IncludeStopRow: new(true),
		},
	})
	sameMessage(t, NextPage(1<<63, 0, Fetch{Results: 5}).Param, &pb.ScanRequest{
		ScannerId: new(uint64(1 << 63)), NextCallSeq: new(uint64(0)), NumberOfRows: new(uint32(5)),
		ClientHandlesPartials: new(true), ClientHandlesHeartbeats: new(true),
	})
	sameMessage(t, CloseScanner(9).Param, &pb.ScanRequest{ScannerId: new(uint64(9)), NumberOfRows: new(uint32(0)), CloseScanner: new(true)})
}

func TestBadMutationsAreRefused(t *testing.T) {
	for says, m := range map[string]*hbase.Mutation{
		"is nil":                   nil,
		"no Kind":                  {Key: "r"},
		"no values":                hbase.NewPut("r"),
		"key is empty":             hbase.NewDelete(""),
		"key is 32768 bytes":       hbase.NewDelete(strings.Repeat("k", 32768)),
		"has no family":            hbase.NewDelete("r", ":q"),
		"family name is 128 bytes": hbase.NewDelete("r", strings.Repeat("f", 128)),
		"not family:qualifier":     hbase.NewPut("r").Set("f", nil),
		"has a value in a delete":  hbase.NewDelete("r").Set("f:q", []byte{}),
		`cell "f:q" is 1027 bytes`: hbase.NewPut("r").Set("f:q", make([]byte, 1000)),
	} {
		err := new(Action).Mutation(m, 1026, Nonce{})
		if !errors.Is(err, hbase.ErrInvalid) && !errors.Is(err, hbase.ErrTooLarge) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want a refusal that says %q", err, says)
		}
	}
}

func TestTableNames(t *testing.T) {
	for name, want := range map[string]string{
		"t": "t", "default:t": "t", "ns:t.1-x": "ns:t.1-x", "用户": "用户",
		"": "", "a,b": "", "a b": "", ":t": "", "ns:": "", "a:b:c": "", ".t": "", "n.s:t": "", "t\n": "",
	} {
		got, err := CanonicalTable(name)
		if got != want || (err != nil) != (want == "") || err == nil && TableString(TableName(got)) != want {
			t.Errorf("%q gave %q, %v", name, got, err)
		}
	}
}

// A server can answer with the cell that it was sent, after it has let the block's buffer go.
func TestAmountsStayOutOfTheCellBlock(t *testing.T) {
	long := strings.Repeat("x", 40<<10)
	for _, m := range []*hbase.Mutation{
		hbase.NewIncrement("r").Add("d:a", 1).Add("e:", -2),
		hbase.NewAppend("r").Set("d:a", nil).Set("d:"+long, []byte(long)),
	} {
		var (
			a    Action
			sent pb.MutationProto
			got  []hbase.Edit
		)
		if err := errors.Join(a.Mutation(m, -1, Nonce{1, 2}), Unmarshal(a.Message, &sent)); err != nil {
			t.Fatal(err)
		}
		for _, family := range sent.GetColumnValue() {
			for _, q := range family.GetQualifierValue() {
				if q.Value == nil || q.GetTimestamp() != ServerTime {
					t.Errorf("the %v has no value, or has timestamp %d", m.Kind, q.GetTimestamp())
				}
				got = append(got, hbase.Edit{Column: family.GetFamily() + ":" + q.GetQualifier(), Value: []byte(q.GetValue())})
			}
		}
		same := slices.EqualFunc(got, m.Edits, func(a, b hbase.Edit) bool { return a.Column == b.Column && bytes.Equal(a.Value, b.Value) })
		if !same || len(a.Cells) > 0 || sent.GetAssociatedCellCount() > 0 || sent.GetNonce() != 2 {
			t.Errorf("the %v has %d bytes of cells, nonce %d and the edits %.40v", m.Kind, len(a.Cells), sent.GetNonce(), got)
		}
	}
}
