// Package integration tests Remora against a whole cluster, through its public
// API and its command.
//
// The tests run on the embedded cluster or, with the build tag realhbase, on a
// real HBase, which holds the two to the same answers. Files named real_ and
// embedded_ are for one of them alone.
package integration
