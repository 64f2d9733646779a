package wire

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net"
	"strconv"
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/internal/pb"
)

const defaultNamespace = "default"

// isName reports whether a name is of letters, digits and _ and, after the first, of those
// in more.
func isName(name, more string) bool {
	for i, r := range name {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && (i == 0 || !strings.ContainsRune(more, r)) {
			return false
		}
	}
	return name != ""
}

// punctuation is what the name of a table or a snapshot can also have.
const punctuation = "-."

// CanonicalTable checks a table's name, and returns it as hbase:meta spells it.
func CanonicalTable(name string) (string, error) {
	namespace, table, qualified := strings.Cut(name, ":")
	if !qualified {
		namespace, table = defaultNamespace, name
	}
	if !isName(namespace, "") || !isName(table, punctuation) {
		return "", Invalid(fmt.Sprintf("%q is not a table name: that is an optional namespace and colon, then letters, digits, _, - and .", name))
	}
	return strings.TrimPrefix(name, defaultNamespace+":"), nil
}

// CheckNamespace refuses a name that no namespace can have.
func CheckNamespace(name string) error {
	if !isName(name, "") {
		return Invalid(fmt.Sprintf("%q is not a namespace's name: that is letters, digits and _", name))
	}
	return nil
}

// CheckSnapshot refuses a name that no snapshot can have.
func CheckSnapshot(name string) error {
	if !isName(name, punctuation) {
		return Invalid(fmt.Sprintf("%q is not a snapshot's name: that is letters, digits, _, - and .", name))
	}
	return nil
}

// TableName converts a canonical name to a message.
func TableName(name string) *pb.TableName {
	namespace, qualifier, ok := strings.Cut(name, ":")
	if !ok {
		namespace, qualifier = defaultNamespace, name
	}
	return &pb.TableName{Namespace: &namespace, Qualifier: &qualifier}
}

// TableString converts a message to a canonical name.
func TableString(name *pb.TableName) string {
	if name.GetNamespace() == defaultNamespace {
		return name.GetQualifier()
	}
	return name.GetNamespace() + ":" + name.GetQualifier()
}

// EncodedName returns the hash that ends a region's name, or "" if it has none.
func EncodedName(region string) string {
	if name, hashed := strings.CutSuffix(region, "."); hashed {
		return name[strings.LastIndexByte(name, '.')+1:]
	}
	return ""
}

// ServerAddr returns a server's host and port, or "" if it has no host.
func ServerAddr(name *pb.ServerName) string {
	if name.GetHostName() == "" {
		return ""
	}
	return net.JoinHostPort(name.GetHostName(), strconv.Itoa(int(name.GetPort())))
}

// UnmarshalStored decodes a message as HBase keeps it in a znode or in
// hbase:meta: after an optional header that names the writer, and a marker.
func UnmarshalStored(data []byte, m proto.Message) error {
	if len(data) >= 5 && data[0] == 0xFF {
		data = data[min(5+int64(binary.BigEndian.Uint32(data[1:])), int64(len(data))):]
	}
	data, ok := bytes.CutPrefix(data, []byte("PBUF"))
	if !ok {
		return Malformed("the data was not written by HBase")
	}
	return Unmarshal(data, m)
}
