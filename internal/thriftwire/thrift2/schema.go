package thrift2

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/thriftwire"
	"github.com/remora-hbase/remora/internal/wire"
)

// NewTableName describes a table's name.
func NewTableName(table string) *TableName {
	name := wire.TableName(table)
	return &TableName{Space: name.GetNamespace(), Name: name.GetQualifier()}
}

// Convert returns the name as hbase:meta spells it.
func (n *TableName) Convert() string {
	return strings.TrimPrefix(cmp.Or(n.Space, "default")+":"+n.Name, "default:")
}

// A setting is an attribute that also has a field of its own.
type setting struct {
	name, otherwise string
	// get returns the field as the attribute's text, or "" if it is not set. set reports
	// whether a text fits the field.
	get func() (string, error)
	set func(text string) bool
}

func number[T int16 | int32](name, otherwise string, field **T) setting {
	return setting{name, otherwise, func() (string, error) { return text(*field), nil }, func(text string) bool {
		n, err := strconv.ParseInt(text, 10, 32)
		if err == nil {
			*field = new(T(n))
		}
		return err == nil
	}}
}

func flag(name, otherwise string, field **bool) setting {
	return setting{name, otherwise, func() (string, error) { return text(*field), nil }, func(text string) bool {
		*field = new(strings.EqualFold(text, "true"))
		return true
	}}
}

func text[T int16 | int32 | bool](field *T) string {
	if field == nil {
		return ""
	}
	return fmt.Sprint(*field)
}

// choice is for an enumeration, whose names are in the order of their numbers.
func choice(name, otherwise string, field **int32, names ...string) setting {
	return setting{name, otherwise, func() (string, error) {
		switch n := *field; {
		case n == nil:
			return "", nil
		case *n < 0 || int(*n) >= len(names) || names[*n] == "":
			return "", wire.Invalid(fmt.Sprintf("%s cannot be number %d", name, *n))
		default:
			return names[*n], nil
		}
	}, func(text string) bool {
		i := slices.Index(names, strings.ToUpper(text))
		if i >= 0 {
			*field = new(int32(i))
		}
		return i >= 0
	}}
}

func (f *Family) settings() []setting {
	return []setting{
		number("BLOCKSIZE", "65536", &f.BlockSize),
		choice("BLOOMFILTER", "ROW", &f.Bloom, "NONE", "ROW", "ROWCOL", "ROWPREFIX_FIXED_LENGTH"),
		choice("COMPRESSION", "NONE", &f.Compression, "LZO", "GZ", "NONE", "SNAPPY", "LZ4", "BZIP2", "ZSTD"),
		number("DFS_REPLICATION", "0", &f.Copies),
		choice("DATA_BLOCK_ENCODING", "NONE", &f.Encoding, "NONE", "", "PREFIX", "DIFF", "FAST_DIFF", "", "", "ROW_INDEX_V1"),
		choice("KEEP_DELETED_CELLS", "FALSE", &f.KeepDeleted, "FALSE", "TRUE", "TTL"),
		number("VERSIONS", "1", &f.Versions),
		number("MIN_VERSIONS", "0", &f.MinVersions),
		number("REPLICATION_SCOPE", "0", &f.ReplicationScope),
		number("TTL", "2147483647", &f.TTL),
		flag("BLOCKCACHE", "true", &f.Cache),
		flag("CACHE_BLOOMS_ON_WRITE", "false", &f.CacheBloomsOnWrite),
		flag("CACHE_DATA_ON_WRITE", "false", &f.CacheDataOnWrite),
		flag("CACHE_INDEX_ON_WRITE", "false", &f.CacheIndexOnWrite),
		flag("COMPRESS_TAGS", "true", &f.CompressTags),
		flag("EVICT_BLOCKS_ON_CLOSE", "false", &f.EvictOnClose),
		flag("IN_MEMORY", "false", &f.InMemory),
	}
}

func (s *Schema) settings() []setting {
	return []setting{choice("DURABILITY", "USE_DEFAULT", &s.Durability, "USE_DEFAULT", "SKIP_WAL", "ASYNC_WAL", "SYNC_WAL", "FSYNC_WAL")}
}

// spread copies attributes into their fields. A description keeps them all and has every
// field, as a server's does. A request keeps only those that have no field.
func spread(attributes map[string]string, settings []setting, description bool) map[string]string {
	attributes = maps.Clone(attributes)
	for _, s := range settings {
		value, has := attributes[s.name]
		if description {
			s.set(cmp.Or(value, s.otherwise))
		} else if has && s.set(value) {
			delete(attributes, s.name)
		}
	}
	if len(attributes) == 0 {
		return nil
	}
	return attributes
}

// gather undoes spread. A field that only repeats a default adds nothing.
func gather(attributes map[string]string, settings []setting) (map[string]string, error) {
	all := map[string]string{}
	maps.Copy(all, attributes)
	for _, s := range settings {
		value, err := s.get()
		if err != nil {
			return nil, err
		}
		if value != "" && !strings.EqualFold(value, cmp.Or(all[s.name], s.otherwise)) {
			all[s.name] = value
		}
	}
	return all, nil
}

// NewSchema describes a table, in a reply if description is set and otherwise in a request.
func NewSchema(schema hbase.TableSchema, description bool) *Schema {
	s := &Schema{Table: NewTableName(schema.Name)}
	s.Attributes = spread(schema.Attributes, s.settings(), description)
	for _, family := range schema.Families {
		f := &Family{Name: family.Name}
		if f.Attributes = spread(family.Settings(), f.settings(), description); len(family.Configuration) > 0 {
			f.Configuration = family.Configuration
		}
		s.Families = append(s.Families, f)
	}
	return s
}

// Convert returns the family.
func (f *Family) Convert() (hbase.Family, error) {
	settings, err := gather(f.Attributes, f.settings())
	return wire.FamilyOf(f.Name, settings, f.Configuration), err
}

// Convert returns the schema.
func (s *Schema) Convert() (schema hbase.TableSchema, err error) {
	schema = hbase.TableSchema{Name: s.Table.Convert(), Families: make([]hbase.Family, len(s.Families))}
	schema.Attributes, err = gather(s.Attributes, s.settings())
	for i := 0; i < len(s.Families) && err == nil; i++ {
		schema.Families[i], err = s.Families[i].Convert()
	}
	return schema, err
}

// NewLocation describes a region.
func NewLocation(r hbase.Region) *Location {
	host, port := thriftwire.SplitServer(r.Server)
	return &Location{Server: &Server{Host: host, Port: port}, Region: &Region{ID: r.ID, Table: r.Table, Start: r.Start, Stop: r.End}}
}

// Convert returns the region, which has no name.
func (l *Location) Convert() hbase.Region {
	r := l.Region
	return hbase.Region{Table: r.Table, ID: r.ID, Start: r.Start, End: r.Stop, Server: thriftwire.JoinServer(l.Server.Host, l.Server.Port)}
}

// NewNamespace describes a namespace.
func NewNamespace(n hbase.Namespace) *Namespace {
	if len(n.Configuration) == 0 {
		n.Configuration = nil
	}
	return new(Namespace(n))
}
