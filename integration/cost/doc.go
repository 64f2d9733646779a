// Package cost holds the tests of what calls allocate, and the benchmark of a very large
// cluster. The race detector changes both, so they are not built with it.
package cost
