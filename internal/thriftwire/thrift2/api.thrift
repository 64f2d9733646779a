// The messages of HBase's Thrift 2 API that Remora uses. Only the ids and types travel,
// so the names are ours, and calls with arguments of the same shape share a struct.
// Keys and names are strings, which Go lets hold any bytes. Enumerations are plain
// numbers, which convert.go and schema.go name.

namespace go thrift2

typedef map<string, binary> Attributes

// Reads

struct Period {
  1: i64 first
  2: i64 before
}

// A column with no qualifier is a family.
struct Column {
  1: string family
  2: optional string qualifier
  3: optional i64 timestamp
}

struct Cell {
  1: string family
  2: string qualifier
  3: binary value
  4: optional i64 timestamp
  6: optional i8 kind
}

struct Row {
  1: optional string key
  2: list<Cell> cells
  3: bool stale
  4: bool partial
}

struct Labels {
  1: list<string> labels
}

struct Get {
  1: string key
  2: optional list<Column> columns
  3: optional i64 timestamp
  4: optional Period period
  5: optional i32 versions
  6: optional string filterText
  7: optional Attributes attributes
  8: optional Labels labels
  11: optional bool cache
  12: optional i32 cellLimit
  13: optional i32 cellOffset
  15: optional binary filterMessage
}

struct Scan {
  1: string start
  2: string stop
  3: optional list<Column> columns
  4: optional i32 rowsPerFetch
  5: optional i32 versions
  6: optional Period period
  7: optional string filterText
  8: optional i32 cellsPerRow
  9: optional Attributes attributes
  10: optional Labels labels
  11: bool reverse
  12: optional bool cache
  13: optional map<string, Period> familyPeriods
  15: optional i32 limit
  18: optional binary filterMessage
}

// Writes

struct Visibility {
  1: string expression
}

struct Put {
  1: string key
  2: list<Cell> cells
  3: optional i64 timestamp
  5: optional Attributes attributes
  6: optional i32 durability
  7: optional Visibility visibility
}

struct Delete {
  1: string key
  2: optional list<Column> columns
  3: optional i64 timestamp
  4: i32 scope = 1
  6: optional Attributes attributes
  7: optional i32 durability
}

struct Amount {
  1: string family
  2: string qualifier
  3: i64 amount = 1
}

struct Increment {
  1: string key
  2: list<Amount> amounts
  4: optional Attributes attributes
  5: optional i32 durability
  6: optional Visibility visibility
  7: optional bool answer
}

struct Append {
  1: string key
  2: list<Cell> cells
  3: optional Attributes attributes
  4: optional i32 durability
  5: optional Visibility visibility
  6: optional bool answer
}

// One of the two is set.
struct Change {
  1: optional Put put
  2: optional Delete remove
}

struct Changes {
  1: string key
  2: list<Change> changes
}

// Tables

struct Server {
  1: string host
  2: i32 port
}

struct Region {
  1: i64 id
  2: string table
  3: string start
  4: string stop
  5: bool offline
  6: bool split
  7: i32 replica
}

struct Location {
  1: required Server server
  2: required Region region
}

struct TableName {
  1: string space
  2: string name
}

// Each of the fields from 4 on repeats, and outranks, one of the attributes.
struct Family {
  1: string name
  2: optional map<string, string> attributes
  3: optional map<string, string> configuration
  4: optional i32 blockSize
  5: optional i32 bloom
  6: optional i32 compression
  7: optional i16 copies
  8: optional i32 encoding
  9: optional i32 keepDeleted
  10: optional i32 versions
  11: optional i32 minVersions
  12: optional i32 replicationScope
  13: optional i32 ttl
  14: optional bool cache
  15: optional bool cacheBloomsOnWrite
  16: optional bool cacheDataOnWrite
  17: optional bool cacheIndexOnWrite
  18: optional bool compressTags
  19: optional bool evictOnClose
  20: optional bool inMemory
}

struct Schema {
  1: required TableName table
  2: list<Family> families
  3: optional map<string, string> attributes
  4: optional i32 durability
}

struct Namespace {
  1: string name
  2: optional map<string, string> configuration
}

// Arguments

struct KeyCall {
  1: string table
  2: string key
}

struct GetCall {
  1: string table
  2: required Get query
}

struct GetsCall {
  1: string table
  2: list<Get> queries
}

struct PutCall {
  1: string table
  2: required Put put
}

struct PutsCall {
  1: string table
  2: list<Put> puts
}

struct DeleteCall {
  1: string table
  2: required Delete remove
}

struct DeletesCall {
  1: string table
  2: list<Delete> removes
}

struct IncrementCall {
  1: string table
  2: required Increment increment
}

struct AppendCall {
  1: string table
  2: required Append append
}

struct ChangesCall {
  1: string table
  2: required Changes changes
}

struct CheckPutCall {
  1: string table
  2: string key
  3: string family
  4: string qualifier
  5: optional binary value
  6: required Put put
}

struct CheckDeleteCall {
  1: string table
  2: string key
  3: string family
  4: string qualifier
  5: optional binary value
  6: required Delete remove
}

struct CheckChangesCall {
  1: string table
  2: string key
  3: string family
  4: string qualifier
  5: required i32 comparison
  6: binary value
  7: required Changes changes
}

struct ScanCall {
  1: string table
  2: required Scan scan
  3: optional i32 rows
}

struct TableCall {
  1: required TableName table
}

struct TablesCall {
  1: list<TableName> tables
}

struct PatternCall {
  1: optional string pattern
  2: bool withSystem
}

struct SchemaCall {
  1: required Schema schema
  2: optional list<string> splitKeys
}

struct SplitsCall {
  1: required TableName table
  2: list<string> splitKeys
}

struct TruncateCall {
  1: required TableName table
  2: bool keepSplits
}

struct FamilyCall {
  1: required TableName table
  2: required Family family
}

struct FamilyNameCall {
  1: required TableName table
  2: string family
}

struct NamespaceCall {
  1: required Namespace space
}

// Replies. Field 0 is a call's result.

struct RowReply { 0: Row value }
struct RowsReply { 0: list<Row> value }
struct FlagsReply { 0: list<bool> value }
struct DeletesReply { 0: list<Delete> value }
struct LocationReply { 0: Location value }
struct LocationsReply { 0: list<Location> value }
struct SchemaReply { 0: Schema value }
struct SchemasReply { 0: list<Schema> value }
struct TablesReply { 0: list<TableName> value }
struct NamespaceReply { 0: Namespace value }
struct NamespacesReply { 0: list<Namespace> value }
