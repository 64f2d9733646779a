// Package pb holds the parts of HBase's protocol messages that Remora uses.
//
// Messages and fields carry HBase's names, so that the real-HBase suite can
// compare each number and type with the descriptors in HBase's jars. Two
// liberties leave the wire format alone: no field is required, and a bytes
// field may be declared as a string. The files have a path and a package of
// their own, so a program can link Remora beside gohbase.
//
// Regenerating needs protoc on the PATH.
package pb

//go:generate sh -c "protoc --plugin=protoc-gen-go=$(go tool -n protoc-gen-go) --go_out=. --go_opt=module=github.com/remora-hbase/remora/internal/pb remora/*.proto"
