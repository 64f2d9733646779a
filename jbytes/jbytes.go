// Package jbytes encodes values exactly as HBase's Java class Bytes does, so that
// Go and Java programs can read each other's cells. Strings need no help: Java
// stores them as UTF-8.
//
// The encodings do not sort as their numbers do. Package rowkey has ones that do.
package jbytes

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// ErrWidth means that a value is too long or too short for its type. Java reads
// the start of a long value without complaint; this package never does.
var ErrWidth = errors.New("wrong width")

// CheckWidth returns an error that matches ErrWidth unless b is width bytes long.
func CheckWidth(b []byte, width int) error {
	if len(b) != width {
		return fmt.Errorf("%w: the value is %d bytes, and its type takes %d", ErrWidth, len(b), width)
	}
	return nil
}

// Bool encodes a Java boolean.
func Bool(v bool) []byte {
	if v {
		return []byte{0xFF}
	}
	return []byte{0}
}

// Int16 encodes a Java short.
func Int16(v int16) []byte { return binary.BigEndian.AppendUint16(nil, uint16(v)) }

// Int32 encodes a Java int.
func Int32(v int32) []byte { return binary.BigEndian.AppendUint32(nil, uint32(v)) }

// Int64 encodes a Java long, which is also the form of a counter.
func Int64(v int64) []byte { return binary.BigEndian.AppendUint64(nil, uint64(v)) }

// Float32 encodes a Java float.
func Float32(v float32) []byte { return Int32(int32(math.Float32bits(v))) }

// Float64 encodes a Java double.
func Float64(v float64) []byte { return Int64(int64(math.Float64bits(v))) }

func unsigned(b []byte, width int) (v uint64, err error) {
	if err := CheckWidth(b, width); err != nil {
		return 0, err
	}
	for _, c := range b {
		v = v<<8 | uint64(c)
	}
	return v, nil
}

// ToBool decodes a Java boolean, which is true unless it is zero.
func ToBool(b []byte) (bool, error) {
	v, err := unsigned(b, 1)
	return v != 0, err
}

// ToInt16 decodes a Java short.
func ToInt16(b []byte) (int16, error) {
	v, err := unsigned(b, 2)
	return int16(v), err
}

// ToInt32 decodes a Java int.
func ToInt32(b []byte) (int32, error) {
	v, err := unsigned(b, 4)
	return int32(v), err
}

// ToInt64 decodes a Java long or a counter.
func ToInt64(b []byte) (int64, error) {
	v, err := unsigned(b, 8)
	return int64(v), err
}

// ToFloat32 decodes a Java float.
func ToFloat32(b []byte) (float32, error) {
	v, err := unsigned(b, 4)
	return math.Float32frombits(uint32(v)), err
}

// ToFloat64 decodes a Java double.
func ToFloat64(b []byte) (float64, error) {
	v, err := unsigned(b, 8)
	return math.Float64frombits(v), err
}
