package hbase

// A Get reads one row.
type Get struct {
	Key string
	// Columns limits the read to these families and columns. Empty means all.
	Columns []string
	// Versions is the most versions to return of each column. Zero means one.
	Versions int
}

// A Scan reads a range of rows in key order. The zero Scan reads the whole
// table.
type Scan struct {
	// Start is the first key to read and Stop is the key to stop before. Empty
	// means unbounded. In a reverse scan Start is the higher of the two.
	Start, Stop string
	// Prefix keeps only the keys that begin with it, within Start and Stop.
	Prefix string
	// Reverse reads from high keys to low.
	Reverse bool
	// Limit is the most rows to return in all. Zero means no limit.
	Limit int
	// Columns limits the read to these families and columns. Empty means all.
	// A row that has none of them is left out.
	Columns []string
	// Versions is the most versions to return of each column. Zero means one.
	Versions int
	// KeysOnly returns rows without their cells.
	KeysOnly bool
}
