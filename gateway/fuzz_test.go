package gateway_test

import (
	"log/slog"
	"net"
	"sync"
	"testing"

	"github.com/remora-hbase/remora/gateway"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/thriftwire"
	t1 "github.com/remora-hbase/remora/internal/thriftwire/thrift1"
	t2 "github.com/remora-hbase/remora/internal/thriftwire/thrift2"
)

// No bytes make a gateway panic, hang or keep memory.
func FuzzRequest(f *testing.F) {
	for i, call := range seedCalls {
		for _, d := range thriftwire.Dialects {
			var sent recorder
			c := thriftwire.NewConn(&sent, thriftwire.Limits{})
			c.Speak(d)
			must(f, c.Send(thriftwire.Header{Method: call.method, Kind: 1}, call.args))
			f.Add(sent.sent, i >= firstOfThrift2)
		}
	}
	var panics recorder
	logger := slog.New(slog.NewTextHandler(&panics, &slog.HandlerOptions{Level: slog.LevelError}))
	rigs := map[bool]rig{}
	for second, api := range map[bool]int{false: 1, true: 2} {
		rigs[second] = start(f, gateway.Config{API: api, Logger: logger, MaxRequestSize: 1 << 20})
	}
	f.Fuzz(func(t *testing.T, request []byte, second bool) {
		r := rigs[second]
		r.t = t
		c := r.dial()
		c.write(string(request))
		must(t, c.socket.(*net.TCPConn).CloseWrite())
		c.farewell()
		panics.mu.Lock()
		defer panics.mu.Unlock()
		if len(panics.sent) > 0 {
			t.Fatalf("%s", panics.sent)
		}
	})
}

type recorder struct {
	net.Conn
	mu   sync.Mutex
	sent []byte
}

func (r *recorder) Write(b []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sent = append(r.sent, b...)
	return len(b), nil
}

const firstOfThrift2 = 7

var seedCalls = []struct {
	method string
	args   thriftwire.Writable
}{
	{"getRowsWithColumnsTs", &t1.RowsColumnsBeforeCall{Table: "t", Keys: []string{"001"}, Columns: []string{"d"}, Before: 1 << 60}},
	{"mutateRowsTs", &t1.BatchAtCall{Table: "t", At: 5, Rows: []*t1.RowEdits{{Key: "r", Edits: []*t1.Edit{{Column: "d", Deletes: true}, {Column: "d:a"}}}}}},
	{"scannerOpenWithScan", &t1.ScanCall{Table: "t", Scan: &t1.Scan{Filter: new("PageFilter(1)"), CellsPerRow: new(int32(1))}}},
	{"checkAndPut", &t1.CheckCall{Table: "t", Key: "r", Column: "d:a", Put: &t1.Edit{Column: "d:a"}}},
	{"append", &t1.AppendCall{Append: &t1.Append{Table: "t", Key: "r", Columns: []string{"d:a"}, Values: [][]byte{{1}}}}},
	{"getRegionInfo", &thriftwire.NameCall{Name: "t,r,9"}},
	{"createTable", &t1.CreateCall{Table: "t", Families: []*t1.Family{{Name: "d:", Versions: 1}}}},
	{"getMultiple", &t2.GetsCall{Table: "t", Queries: []*t2.Get{{Key: "001", Timestamp: new(int64(1)), Labels: &t2.Labels{}, FilterMessage: []byte("\n\x01x")}}}},
	{"getScannerResults", &t2.ScanCall{Table: "t", Rows: new(int32(3)), Scan: &t2.Scan{CellsPerRow: new(int32(2)), Limit: new(int32(2)), FamilyPeriods: map[string]*t2.Period{"d": {Before: 1 << 60}}}}},
	{"checkAndMutate", &t2.CheckChangesCall{Table: "t", Key: "r", Family: "d", Comparison: 2, Changes: &t2.Changes{Changes: []*t2.Change{
		{Put: &t2.Put{Key: "r", Cells: []*t2.Cell{{Family: "d"}}}}, {Remove: &t2.Delete{Key: "r", Columns: []*t2.Column{{Family: "e"}}}},
	}}}},
	{"increment", &t2.IncrementCall{Table: "t", Increment: &t2.Increment{Key: "r", Amounts: []*t2.Amount{{Family: "d", Qualifier: "n"}}}}},
	{"createTable", &t2.SchemaCall{Schema: t2.NewSchema(hbase.TableSchema{Name: "t", Families: []hbase.Family{{Name: "d"}}}, true), SplitKeys: []string{"m"}}},
	{"getTableDescriptorsByPattern", &t2.PatternCall{Pattern: new("t.*"), WithSystem: true}},
}
