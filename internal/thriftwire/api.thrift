// The messages that HBase's two Thrift APIs have in common.

namespace go thriftwire

// Empty is the arguments of a call that takes none, and the reply that has no result.
struct Empty {}

struct NameCall {
  1: string name
}

struct ScannerCall {
  1: required i32 id
  2: optional i32 rows
}

// Field 0 of a reply is the call's result.
struct FlagReply { 0: bool value }
struct IntReply { 0: i32 value }
struct LongReply { 0: i64 value }
struct TextReply { 0: string value }
struct NamesReply { 0: list<string> value }

struct Failure {
  1: string message
  2: optional bool canRetry
}

// A Failed is the reply of any call that failed. A call has the first field, and may
// have those after it.
struct Failed {
  1: optional Failure io
  2: optional Failure badArgument
  3: optional Failure tableExists
}
