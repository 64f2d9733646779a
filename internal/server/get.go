package server

import (
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/store"
)

// A selection is what a Get and a Scan have in common.
type selection interface {
	GetColumn() []*pb.Column
	GetAttribute() []*pb.NameBytesPair
	GetFilter() *pb.Filter
	GetTimeRange() *pb.TimeRange
	GetCfTimeRange() []*pb.ColumnFamilyTimeRange
	GetMaxVersions() uint32
	GetStoreOffset() uint32
	GetQueryMetricsEnabled() bool
}

// lackedAttributes are those that HBase acts on and this server would not.
var lackedAttributes = map[string]string{"_raw_": "raw scans", "VISIBILITY": "visibility labels", "acl": "cell permissions"}

func checkAttributes(attributes []*pb.NameBytesPair) error {
	for _, a := range attributes {
		if what, lacked := lackedAttributes[a.GetName()]; lacked && string(a.GetValue()) != "\x00" {
			return lacks(what)
		}
	}
	return nil
}

func (t *table) checkFamily(family string) error {
	if !t.cells.Has(family) {
		return throw("regionserver.NoSuchColumnFamilyException", "Column family %s does not exist in table %s", family, t.name)
	}
	return nil
}

// query converts all but a selection's rows. The last two are fields that a
// getter cannot tell from their absence.
func (c *call) query(t *table, m selection, reverse bool, limit *uint32, onDemand *bool) (q store.Query, err error) {
	q = store.Query{
		Reverse: reverse, Columns: map[string][]string{}, Versions: int(min(m.GetMaxVersions(), math.MaxInt32)),
		Offset: int(m.GetStoreOffset()), Eager: onDemand != nil && !*onDemand, Now: c.now(),
	}
	if limit != nil {
		q.Limit = new(int(*limit))
	}
	for _, column := range m.GetColumn() {
		family := string(column.GetFamily())
		if err := t.checkFamily(family); err != nil {
			return q, err
		}
		if len(column.GetQualifier()) == 0 {
			q.Columns[family] = nil
		}
		for _, qualifier := range column.GetQualifier() {
			q.Columns[family] = append(q.Columns[family], string(qualifier))
		}
	}
	q.Times = func(family string) (from, to int64) {
		r := m.GetTimeRange()
		for _, own := range m.GetCfTimeRange() {
			if own.GetColumnFamily() == family {
				r = own.GetTimeRange()
			}
		}
		if r == nil || r.To == nil {
			return int64(r.GetFrom()), math.MaxInt64
		}
		return int64(r.GetFrom()), int64(r.GetTo())
	}
	if m.GetQueryMetricsEnabled() {
		return q, lacks("query metrics")
	}
	if err := checkAttributes(m.GetAttribute()); err != nil {
		return q, err
	}
	q.Filter, err = store.NewFilter(m.GetFilter(), reverse)
	return q, err
}

func (r *region) checkRow(row string) error {
	switch {
	case row == "" || len(row) > math.MaxInt16:
		return refuse("Row length is %d", len(row))
	case !r.contains(row):
		return throw("regionserver.WrongRegionException", "Requested row %q out of range for region %s", row, r.encoded)
	}
	return nil
}

// read returns what a Get selects.
func (c *call) read(r *region, m *pb.Get) ([]store.Cell, error) {
	row := string(m.GetRow())
	if err := r.checkRow(row); err != nil {
		return nil, err
	}
	q, err := c.query(r.table, m, false, m.StoreLimit, m.LoadColumnFamiliesOnDemand)
	if err != nil {
		return nil, err
	}
	q.Start, q.Stop, q.IncludeStart, q.IncludeStop = row, row, true, true
	cells, _ := r.table.cells.Scan(q).Next()
	return cells, q.Filter.Err()
}

func (c *call) answerGet(r *region, m *pb.Get) (*pb.Result, error) {
	r.reads++
	cells, err := c.read(r, m)
	switch {
	case err != nil:
		return nil, err
	case m.GetExistenceOnly():
		return &pb.Result{Exists: new(len(cells) > 0)}, nil
	}
	return c.result(cells), nil
}

func (c *call) get(m *pb.GetRequest) (proto.Message, error) {
	r, err := c.served(m.GetRegion())
	if err != nil {
		return nil, err
	}
	result, err := c.answerGet(r, m.GetGet())
	return &pb.GetResponse{Result: result}, err
}
