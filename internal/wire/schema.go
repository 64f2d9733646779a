package wire

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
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
	table, err := TableSchema(schema)
	if err != nil {
		return nil, err
	}
	name := TableString(table.GetTableName())
	splitKeys = slices.Sorted(slices.Values(splitKeys))
	for i, key := range splitKeys {
		if err := CheckSplitKey(name, key); err != nil {
			return nil, err
		}
		if i > 0 && key == splitKeys[i-1] {
			return nil, Invalid(fmt.Sprintf("split key %q is given twice", key))
		}
	}
	return &pb.CreateTableRequest{TableSchema: table, SplitKeys: splitKeys}, nil
}

// CheckSplitKey refuses a key that cannot start a region.
func CheckSplitKey(table, key string) error {
	if room := MaxKeySize - len(table) - regionNameOverhead; len(key) > room {
		return tooLarge("a split key", len(key), room)
	} else if key == "" {
		return Invalid("a split key is empty")
	}
	return nil
}

// TableSchema checks a schema and converts it.
func TableSchema(schema hbase.TableSchema) (*pb.TableSchema, error) {
	name, err := CanonicalTable(schema.Name)
	if err != nil {
		return nil, err
	}
	if len(schema.Families) == 0 {
		return nil, Invalid("a table needs at least one column family")
	}
	table := &pb.TableSchema{TableName: TableName(name), Attributes: bytesPairs(schema.Attributes)}
	for i, f := range schema.Families {
		if schema.Family(f.Name) != &schema.Families[i] {
			return nil, Invalid(fmt.Sprintf("family %q is given twice", f.Name))
		}
		if err := checkFamily(f); err != nil {
			return nil, err
		}
		table.ColumnFamilies = append(table.ColumnFamilies, &pb.ColumnFamilySchema{
			Name: &f.Name, Attributes: bytesPairs(f.Settings()), Configuration: StringPairs(f.Configuration),
		})
	}
	return table, nil
}

func checkFamily(f hbase.Family) error {
	// A family's name is also a folder's.
	illegal := func(r rune) bool { return unicode.IsControl(r) || strings.ContainsRune(`:/\`, r) }
	switch {
	case f.Name == "" || f.Name[0] == '.' || f.Name == "recovered.edits" || strings.ContainsFunc(f.Name, illegal):
		return Invalid(fmt.Sprintf(`%q is not a family name: it cannot be empty, begin with a dot, or hold : / \ or a control character`, f.Name))
	case len(f.Name) > maxFamilySize:
		return tooLarge("the family name", len(f.Name), maxFamilySize)
	case f.MaxVersions < 0 || f.MinVersions < 0:
		return Invalid(fmt.Sprintf("family %q keeps a negative number of versions", f.Name))
	case f.TTL < 0 || f.TTL%time.Second != 0:
		return Invalid(fmt.Sprintf("the TTL of family %q is %v, which is not a whole number of seconds", f.Name, f.TTL))
	}
	return nil
}

// SchemaOf converts a schema that the master sent.
func SchemaOf(m *pb.TableSchema) hbase.TableSchema {
	schema := hbase.TableSchema{Name: TableString(m.GetTableName()), Attributes: StringMap(m.GetConfiguration())}
	maps.Copy(schema.Attributes, bytesMap(m.GetAttributes()))
	for _, f := range m.GetColumnFamilies() {
		schema.Families = append(schema.Families, FamilyOf(f.GetName(), bytesMap(f.GetAttributes()), StringMap(f.GetConfiguration())))
	}
	return schema
}

// FamilyOf returns a family that has the given settings. One that does not fit its field
// stays an attribute, so that writing the family back loses nothing.
func FamilyOf(name string, settings, configuration map[string]string) hbase.Family {
	f := hbase.Family{Name: name, Attributes: map[string]string{}, Configuration: configuration}
	for setting, value := range settings {
		if edited := f; edited.Set(setting, value) == nil {
			f = edited
		} else {
			f.Attributes[setting] = value
		}
	}
	return f
}

func bytesMap(pairs []*pb.BytesBytesPair) map[string]string {
	settings := map[string]string{}
	for _, pair := range pairs {
		settings[pair.GetFirst()] = pair.GetSecond()
	}
	return settings
}

func bytesPairs(settings map[string]string) (pairs []*pb.BytesBytesPair) {
	for _, pair := range StringPairs(settings) {
		pairs = append(pairs, &pb.BytesBytesPair{First: pair.Name, Second: pair.Value})
	}
	return pairs
}

// StringPairs converts a map to a sorted list.
func StringPairs(settings map[string]string) (pairs []*pb.NameStringPair) {
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		pairs = append(pairs, &pb.NameStringPair{Name: &name, Value: new(settings[name])})
	}
	return pairs
}

// StringMap converts a list to a map, which is never nil.
func StringMap(pairs []*pb.NameStringPair) map[string]string {
	settings := map[string]string{}
	for _, pair := range pairs {
		settings[pair.GetName()] = pair.GetValue()
	}
	return settings
}
