package wire

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/remora-hbase/remora/internal/pb"
)

const defaultNamespace = "default"

var tableNamePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[\pL\p{Nd}_]+:)?[\pL\p{Nd}_][\pL\p{Nd}_.-]*$`)
})

// CanonicalTable checks a table's name, and returns it as hbase:meta spells it.
func CanonicalTable(name string) (string, error) {
	if !tableNamePattern().MatchString(name) {
		return "", Invalid(fmt.Sprintf("%q is not a table name: that is an optional namespace and colon, then letters, digits, _, - and .", name))
	}
	return strings.TrimPrefix(name, defaultNamespace+":"), nil
}

// CheckNamespace refuses a name that no namespace can have.
func CheckNamespace(name string) error {
	if strings.Contains(name, ":") || !tableNamePattern().MatchString(name+":t") {
		return Invalid(fmt.Sprintf("%q is not a namespace's name: that is letters, digits and _", name))
	}
	return nil
}

// CheckSnapshot refuses a name that no snapshot can have.
func CheckSnapshot(name string) error {
	if strings.Contains(name, ":") || !tableNamePattern().MatchString(name) {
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
