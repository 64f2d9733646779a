package wire

import (
	"strings"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
)

// Exception makes a ServerError from a Java class and its stack trace or message.
func Exception(class, text, server string) *hbase.ServerError {
	message, _, _ := strings.Cut(text, "\n")
	// Java repeats the class at each level of wrapping.
	for strings.HasPrefix(message, class+": ") {
		message = message[len(class)+2:]
	}
	if message == class {
		message = ""
	}
	// A message can quote a whole cell.
	const maxMessage = 500
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "..."
	}
	return &hbase.ServerError{Class: class, Message: strings.TrimSpace(message), Stack: text, Server: server}
}

func callException(b []byte, server string) error {
	var m pb.ExceptionResponse
	if err := Unmarshal(b, &m); err != nil {
		return err
	}
	e := Exception(m.GetExceptionClassName(), m.GetStackTrace(), server)
	e.DoNotRetry = m.GetDoNotRetry()
	return e
}

// actionException decodes a failure inside a Multi, which carries no advice on
// retrying.
func actionException(b []byte, server string) error {
	var m pb.NameBytesPair
	if err := Unmarshal(b, &m); err != nil {
		return err
	}
	return Exception(m.GetName(), string(m.GetValue()), server)
}
