//go:build realhbase

package integration

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/remora-hbase/remora/hbase"
	_ "github.com/remora-hbase/remora/internal/pb"
)

// hbaseProtoClasses hold the descriptors that ours are compared with.
var hbaseProtoClasses = []string{
	"HBaseProtos", "CellProtos", "ClientProtos", "RPCProtos", "FilterProtos", "MasterProtos",
	"RegistryProtos", "ZooKeeperProtos", "ErrorHandlingProtos", "ComparatorProtos", "AdminProtos", "SnapshotProtos",
	"ClusterStatusProtos", "ClusterIdProtos", "FSProtos", "TracingProtos",
}

func TestMessagesMatchHBasesDescriptors(t *testing.T) {
	onDefaultRelease(t)
	theirs := &descriptorpb.DescriptorProto{}
	for _, encoded := range java(t, "descriptors", hbaseProtoClasses...) {
		var file descriptorpb.FileDescriptorProto
		must(t, proto.Unmarshal([]byte(encoded), &file))
		theirs.NestedType, theirs.EnumType = append(theirs.NestedType, file.GetMessageType()...), append(theirs.EnumType, file.GetEnumType()...)
	}
	ours := &descriptorpb.DescriptorProto{}
	protoregistry.GlobalFiles.RangeFilesByPackage("remora.hbase", func(f protoreflect.FileDescriptor) bool {
		if f.Path() == "remora/hbase1.proto" { // the suite checks these by using them
			return true
		}
		file := protodesc.ToFileDescriptorProto(f)
		ours.NestedType, ours.EnumType = append(ours.NestedType, file.GetMessageType()...), append(ours.EnumType, file.GetEnumType()...)
		return true
	})
	if fields := compareMessage(t, "", ours, theirs); fields < 100 {
		t.Errorf("only %d fields were compared", fields)
	}
}

func byName[T interface{ GetName() string }](list []T, name string) (found T) {
	if i := slices.IndexFunc(list, func(d T) bool { return d.GetName() == name }); i >= 0 {
		found = list[i]
	}
	return found
}

func compareMessage(t *testing.T, path string, ours, theirs *descriptorpb.DescriptorProto) (fields int) {
	t.Helper()
	if theirs == nil {
		t.Errorf("HBase has no message %s", path)
	}
	for _, field := range ours.GetField() {
		if got, want := shape(field), shape(byName(theirs.GetField(), field.GetName())); got != want {
			t.Errorf("%s.%s is %q, and HBase's is %q", path, field.GetName(), got, want)
		}
	}
	for _, enum := range ours.GetEnumType() {
		for _, value := range enum.GetValue() {
			if want := byName(byName(theirs.GetEnumType(), enum.GetName()).GetValue(), value.GetName()); want == nil || want.GetNumber() != value.GetNumber() {
				t.Errorf("%s.%s has %v, and HBase's has %v", path, enum.GetName(), value, want)
			}
		}
	}
	for _, nested := range ours.GetNestedType() {
		fields += compareMessage(t, path+"."+nested.GetName(), nested, byName(theirs.GetNestedType(), nested.GetName()))
	}
	return fields + len(ours.GetField())
}

// shape is all that a field means on the wire.
func shape(f *descriptorpb.FieldDescriptorProto) string {
	kind := strings.Replace(f.GetType().String(), "STRING", "BYTES", 1)
	name := strings.TrimPrefix(strings.TrimPrefix(f.GetTypeName(), ".remora.hbase"), ".hbase.pb")
	repeated := f.GetLabel() == descriptorpb.FieldDescriptorProto_LABEL_REPEATED
	zero := map[string]string{"0": "none", "false": "none", "": "none"}[f.GetDefaultValue()]
	return strings.Join([]string{strconv.Itoa(int(f.GetNumber())), kind, name, strconv.FormatBool(repeated), cmp.Or(zero, f.GetDefaultValue())}, " ")
}

func TestJavaAndRemoraReadEachOther(t *testing.T) {
	needs(t, "2", "the Java client of these tests")
	var cells []string // row, family, qualifier and value, in HBase's order
	for i, key := range append(awkwardKeys(), "\xff\xff\xff"+strings.Repeat("long", 8000)) {
		cells = append(cells, key, "d", "", "", key, "d", key[:min(len(key), 9)]+":q", strings.Repeat(key, i), key, "e", "名", "\x00值\xff")
	}
	writers := map[string]func(table string){
		"Java": func(table string) { java(t, "put", append([]string{table}, cells...)...) },
		"Remora": func(table string) {
			var puts []*hbase.Mutation
			for c := range slices.Chunk(cells, 4) {
				puts = append(puts, hbase.NewPut(c[0]).Set(c[1]+":"+c[2], []byte(c[3])))
			}
			_, err := connect(t).Table(table).Batch(t.Context(), puts...)
			must(t, err)
		},
	}
	for writer, write := range writers {
		table := newTable(t, awkwardSplits...)
		write(table.Name())

		rows, err := scanRows(t.Context(), table, hbase.Scan{})
		must(t, err)
		var plain, stamped []string
		for _, row := range rows {
			got, err := table.Get(t.Context(), row.Key)
			must(t, err)
			equal(t, "get against scan", got, row)
			for _, c := range row.Cells {
				plain = append(plain, row.Key, c.Family, c.Qualifier, string(c.Value))
				stamped = append(append(stamped, plain[len(plain)-4:]...), strconv.FormatInt(c.Timestamp, 10))
			}
		}
		equal(t, "what Remora reads of "+writer+"'s writes", plain, cells)
		equal(t, "what Java reads of "+writer+"'s writes", java(t, "scan", table.Name()), stamped)
	}
}
