package wire

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
)

// regionNameOverhead is what a region's name holds beside its table and start
// key: two commas, a 13-digit id, and a 32-digit hash between dots.
const regionNameOverhead = 2 + 13 + 34

// CreateTable checks a new table and returns the request for it. Split keys may
// come in any order.
func CreateTable(schema hbase.TableSchema, splitKeys []string) (*pb.CreateTableRequest, error) {
	name, err := CanonicalTable(schema.Name)
	if err != nil {
		return nil, err
	}
	if len(schema.Families) == 0 {
		return nil, Invalid("a table needs at least one column family")
	}
	table := &pb.TableSchema{TableName: TableName(name)}
	for i, f := range schema.Families {
		if slices.ContainsFunc(schema.Families[:i], func(g hbase.Family) bool { return g.Name == f.Name }) {
			return nil, Invalid(fmt.Sprintf("family %q is given twice", f.Name))
		}
		family, err := familySchema(f)
		if err != nil {
			return nil, err
		}
		table.ColumnFamilies = append(table.ColumnFamilies, family)
	}

	splitKeys = slices.Sorted(slices.Values(splitKeys))
	for i, key := range splitKeys {
		switch room := MaxKeySize - len(name) - regionNameOverhead; {
		case key == "":
			return nil, Invalid("a split key is empty")
		case len(key) > room:
			return nil, tooLarge("a split key", len(key), room)
		case i > 0 && key == splitKeys[i-1]:
			return nil, Invalid(fmt.Sprintf("split key %q is given twice", key))
		}
	}
	return &pb.CreateTableRequest{TableSchema: table, SplitKeys: splitKeys}, nil
}

func familySchema(f hbase.Family) (*pb.ColumnFamilySchema, error) {
	// A family's name is also a folder's.
	illegal := func(r rune) bool { return unicode.IsControl(r) || strings.ContainsRune(`:/\`, r) }
	switch {
	case f.Name == "" || f.Name[0] == '.' || f.Name == "recovered.edits" || strings.ContainsFunc(f.Name, illegal):
		return nil, Invalid(fmt.Sprintf(`%q is not a family name: it cannot be empty, begin with a dot, or hold : / \ or a control character`, f.Name))
	case len(f.Name) > maxFamilySize:
		return nil, tooLarge("the family name", len(f.Name), maxFamilySize)
	case f.MaxVersions < 0:
		return nil, Invalid(fmt.Sprintf("MaxVersions of family %q is %d", f.Name, f.MaxVersions))
	}
	versions := strconv.Itoa(min(max(f.MaxVersions, 1), math.MaxInt32))
	return &pb.ColumnFamilySchema{
		Name:       &f.Name,
		Attributes: []*pb.BytesBytesPair{{First: new("VERSIONS"), Second: &versions}},
	}, nil
}
