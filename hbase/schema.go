package hbase

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/remora-hbase/remora/internal/days"
)

// A TableSchema describes a table.
type TableSchema struct {
	// Name is "table" or "namespace:table".
	Name     string
	Families []Family
	// Attributes are settings under HBase's names, such as MAX_FILESIZE or
	// DURABILITY, and overrides of the servers' configuration keys.
	Attributes map[string]string
}

// Family returns the family of that name, to be read or edited, or nil.
func (s *TableSchema) Family(name string) *Family {
	if i := slices.IndexFunc(s.Families, func(f Family) bool { return f.Name == name }); i >= 0 {
		return &s.Families[i]
	}
	return nil
}

// A Family describes a column family.
type Family struct {
	Name string
	// MaxVersions is how many versions of a column are kept. Zero means one.
	MaxVersions int
	// TTL is how long a cell is kept, in whole seconds. Zero means for ever.
	TTL time.Duration
	// MinVersions of a column are kept even once they have expired.
	MinVersions int
	// Attributes are the other settings under HBase's names, such as COMPRESSION,
	// DATA_BLOCK_ENCODING or BLOOMFILTER.
	Attributes map[string]string
	// Configuration overrides the servers' configuration keys for this family.
	Configuration map[string]string
}

// forever is the TTL of a family that has none.
const forever = math.MaxInt32

// Set changes a setting by HBase's name for it, in its field if it has one. An
// empty value restores the default. A TTL is in seconds, a Go duration, whole days
// as in 30d, or FOREVER.
func (f *Family) Set(name, value string) error {
	n, err := strconv.ParseUint(value, 10, 31)
	if value == "" {
		err = nil
	}
	switch name {
	case "VERSIONS":
		f.MaxVersions = int(n)
	case "MIN_VERSIONS":
		f.MinVersions = int(n)
	case "TTL":
		if f.TTL = time.Duration(n) * time.Second; strings.EqualFold(value, "FOREVER") || err == nil && n == forever {
			f.TTL, err = 0, nil
		} else if err != nil {
			f.TTL, err = days.ParseDuration(value)
		}
	default:
		f.Attributes = withSetting(f.Attributes, name, value)
		return nil
	}
	if err != nil || value == "0" && name != "MIN_VERSIONS" {
		return fmt.Errorf("%w: %s of family %q cannot be %.40q", ErrInvalid, name, f.Name, value)
	}
	return nil
}

// Set changes one of the table's attributes. An empty value removes it.
func (s *TableSchema) Set(name, value string) { s.Attributes = withSetting(s.Attributes, name, value) }

func withSetting(settings map[string]string, name, value string) map[string]string {
	if settings == nil {
		settings = map[string]string{}
	}
	if settings[name] = value; value == "" {
		delete(settings, name)
	}
	return settings
}

// Settings returns the family's fields and attributes, as HBase spells them. A
// field that is not zero outranks an attribute of the same meaning.
func (f *Family) Settings() map[string]string {
	settings := map[string]string{"VERSIONS": "1", "MIN_VERSIONS": "0", "TTL": strconv.Itoa(forever)}
	maps.Copy(settings, f.Attributes)
	for name, n := range map[string]int64{
		"VERSIONS": int64(f.MaxVersions), "MIN_VERSIONS": int64(f.MinVersions), "TTL": int64(f.TTL / time.Second),
	} {
		if n != 0 {
			settings[name] = strconv.FormatInt(min(n, math.MaxInt32), 10)
		}
	}
	return settings
}

// A Namespace is a group of tables.
type Namespace struct {
	Name string
	// Configuration holds keys such as hbase.namespace.quota.maxtables.
	Configuration map[string]string
}

// A Snapshot is a table's data and schema as they were at one time.
type Snapshot struct {
	Name, Table string
	Created     time.Time
}
