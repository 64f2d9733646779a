package server

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/remora-hbase/remora/internal/pb"
)

const javaPackage = "org.apache.hadoop.hbase."

// An exception is a Java class, by its full name, and a message.
type exception struct{ class, message string }

func (e *exception) Error() string { return e.class + ": " + e.message }

// throw returns an exception whose class is named from HBase's own package on.
func throw(class, format string, operands ...any) error { //nolint:forbidigo // as in fmt
	return &exception{javaPackage + class, fmt.Sprintf(format, operands...)}
}

func refuse(format string, operands ...any) error { //nolint:forbidigo // as in fmt
	return throw("DoNotRetryIOException", format, operands...)
}

func lacks(what string) error { return refuse("the embedded cluster does not support %s", what) }

func lacksField(message protoreflect.Name, encoded []byte) error {
	number, _, _ := protowire.ConsumeTag(encoded)
	return lacks(fmt.Sprintf("field %d of the message %s", number, message))
}

func asException(err error) *exception {
	if errors.Is(err, errors.ErrUnsupported) {
		err = lacks(strings.TrimSuffix(err.Error(), ": "+errors.ErrUnsupported.Error()))
	}
	if e, ok := errors.AsType[*exception](err); ok {
		return e
	}
	return &exception{javaPackage + "DoNotRetryIOException", err.Error()}
}

// passing matches those of HBase's exceptions that it does not mark do-not-retry.
var passing = regexp.MustCompile(`NotServing|RegionMoved|RegionOpening|WrongRegion|TooBusy|CallQueue|CallDropped|Throttling|NotRunning|PleaseHold|ServerStopped|ServerAborted`)

// exceptionOf returns the failure of a whole call, or nil.
func exceptionOf(err error) *pb.ExceptionResponse {
	if err == nil {
		return nil
	}
	e := asException(err)
	final := strings.HasPrefix(e.class, javaPackage) && !passing.MatchString(e.class)
	return &pb.ExceptionResponse{ExceptionClassName: &e.class, StackTrace: new(e.Error()), DoNotRetry: &final}
}

// failureOf returns the failure of a part of a Multi, or nil.
func failureOf(err error) *pb.NameBytesPair {
	if err == nil {
		return nil
	}
	e := asException(err)
	return &pb.NameBytesPair{Name: &e.class, Value: []byte(e.Error())}
}
