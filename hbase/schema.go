package hbase

// A TableSchema describes a table.
type TableSchema struct {
	// Name is "table" or "namespace:table".
	Name     string
	Families []Family
}

// A Family describes a column family.
type Family struct {
	Name string
	// MaxVersions is how many versions of a column are kept. Zero means one.
	MaxVersions int
}
