// Package hbase describes what Remora reads and writes: rows, requests,
// schemas and errors. It does no I/O; package remora acts on these values.
//
// Row keys and column names are strings, which may hold any bytes and sort as
// HBase sorts them. Values are byte slices. A column is "family:qualifier",
// cut at the first colon. Where reads and deletes take columns, "f" is the
// whole family, "f:" is its column with the empty qualifier, and "f:q" is one
// column.
package hbase
