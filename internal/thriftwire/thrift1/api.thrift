// The messages of HBase's Thrift 1 API that Remora uses. Only the ids and types travel,
// so the names are ours, and calls with arguments of the same shape share a struct.
// Keys and names are strings, which Go lets hold any bytes.

namespace go thrift1

typedef map<string, binary> Attributes

// Data

struct Cell {
  1: binary value
  2: i64 timestamp
}

struct NamedCell {
  1: string column
  2: Cell cell
}

// A row has one of its two lists, as a scan's `sorted` asks.
struct Row {
  1: string key
  2: optional map<string, Cell> cells
  3: optional list<NamedCell> sorted
}

struct Edit {
  1: bool deletes
  2: string column
  3: binary value
  4: bool logged = true
}

struct RowEdits {
  1: string key
  2: list<Edit> edits
}

// It is also the arguments of atomicIncrement.
struct Increment {
  1: string table
  2: string key
  3: string column
  4: i64 amount
}

struct Append {
  1: string table
  2: string key
  3: list<string> columns
  4: list<binary> values
}

struct Scan {
  1: string start
  2: string stop
  3: optional i64 before
  4: list<string> columns
  5: optional i32 rowsPerFetch
  6: optional string filter
  7: optional i32 cellsPerRow
  8: bool sorted
  9: bool reverse
  10: optional bool cache
}

struct Family {
  1: string name
  2: i32 versions = 3
  3: string compression = "NONE"
  4: bool inMemory
  5: string bloom = "NONE"
  6: i32 unusedBloomSize
  7: i32 unusedBloomHashes
  8: bool cache
  9: i32 ttl = 0x7fffffff
}

struct Region {
  1: string start
  2: string stop
  3: i64 id
  4: string name
  5: i8 version
  6: string host
  7: i32 port
}

// Arguments. A read's `before` is exclusive. A write's `at` is a put's timestamp and the
// last that a delete covers.

struct CreateCall {
  1: string table
  2: list<Family> families
}

struct RowCall {
  1: string table
  2: string key
  3: Attributes attributes
}

struct RowAtCall {
  1: string table
  2: string key
  3: i64 at
  4: Attributes attributes
}

struct ColumnCall {
  1: string table
  2: string key
  3: string column
  4: Attributes attributes
}

struct ColumnAtCall {
  1: string table
  2: string key
  3: string column
  4: i64 at
  5: Attributes attributes
}

struct VersionsCall {
  1: string table
  2: string key
  3: string column
  4: i32 versions
  5: Attributes attributes
}

struct VersionsBeforeCall {
  1: string table
  2: string key
  3: string column
  4: i64 before
  5: i32 versions
  6: Attributes attributes
}

struct ColumnsCall {
  1: string table
  2: string key
  3: list<string> columns
  4: Attributes attributes
}

struct ColumnsBeforeCall {
  1: string table
  2: string key
  3: list<string> columns
  4: i64 before
  5: Attributes attributes
}

struct RowsCall {
  1: string table
  2: list<string> keys
  3: Attributes attributes
}

struct RowsBeforeCall {
  1: string table
  2: list<string> keys
  3: i64 before
  4: Attributes attributes
}

struct RowsColumnsCall {
  1: string table
  2: list<string> keys
  3: list<string> columns
  4: Attributes attributes
}

struct RowsColumnsBeforeCall {
  1: string table
  2: list<string> keys
  3: list<string> columns
  4: i64 before
  5: Attributes attributes
}

struct EditCall {
  1: string table
  2: string key
  3: list<Edit> edits
  4: Attributes attributes
}

struct EditAtCall {
  1: string table
  2: string key
  3: list<Edit> edits
  4: i64 at
  5: Attributes attributes
}

struct BatchCall {
  1: string table
  2: list<RowEdits> rows
  3: Attributes attributes
}

struct BatchAtCall {
  1: string table
  2: list<RowEdits> rows
  3: i64 at
  4: Attributes attributes
}

struct IncrementCall {
  1: required Increment increment
}

struct IncrementsCall {
  1: list<Increment> increments
}

struct AppendCall {
  1: required Append append
}

struct CheckCall {
  1: string table
  2: string key
  3: string column
  5: binary value
  6: required Edit put
  7: Attributes attributes
}

struct ScanCall {
  1: string table
  2: required Scan scan
  3: Attributes attributes
}

struct RangeCall {
  1: string table
  2: string start
  3: string stop
  4: list<string> columns
  5: Attributes attributes
}

struct RangeBeforeCall {
  1: string table
  2: string start
  3: string stop
  4: list<string> columns
  5: i64 before
  6: Attributes attributes
}

// Replies. Field 0 is a call's result.

struct CellsReply { 0: list<Cell> value }
struct RowsReply { 0: list<Row> value }
struct FamiliesReply { 0: map<string, Family> value }
struct StatesReply { 0: map<string, bool> value }
struct RegionReply { 0: Region value }
struct RegionsReply { 0: list<Region> value }
