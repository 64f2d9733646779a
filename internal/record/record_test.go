package record

import (
	"reflect"
	"testing"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/sample"
	"github.com/remora-hbase/remora/internal/wire"
)

func TestRecordKeepsWhatIsSent(t *testing.T) {
	s := sample.New(1)
	for range 2000 {
		m := s.Write(s.Key())
		m.Durability, m.Priority, m.Attributes = hbase.Durability(s.IntN(5)), s.IntN(300), hbase.Attributes{s.Key(): {1}}
		if m.Kind == hbase.KindPut {
			m.TTL = time.Duration(s.IntN(3)) * time.Hour
		}
		var got hbase.Mutation
		stamp, err := Decode(Append(nil, m, 99), &got)
		if err != nil || stamp.Set == m.Timestamp.Set {
			t.Fatalf("%+v gave the stamp %v, %v", m, stamp, err)
		}
		if len(m.Edits) > 0 { // the edits carry the timestamp
			got.Timestamp = m.Timestamp
		}
		var before, after wire.Action
		if before.Mutation(m, -1, wire.Nonce{}) != nil || after.Mutation(&got, -1, wire.Nonce{}) != nil || !reflect.DeepEqual(before, after) {
			t.Fatalf("%+v came back as %+v", m, got)
		}
	}
}

func FuzzDecode(f *testing.F) {
	s := sample.New(1)
	for range 30 {
		f.Add(Append(nil, s.Write("k"), 5))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		var m, again hbase.Mutation
		if _, err := Decode(b, &m); err != nil {
			return
		}
		if _, err := Decode(Append(nil, &m, 0), &again); err != nil || again.Key != m.Key || !reflect.DeepEqual(again.Edits, m.Edits) {
			t.Fatalf("%+v came back as %+v, %v", m, again, err)
		}
	})
}
