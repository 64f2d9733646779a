// Package chaos holds a test that runs a mixed load on a real HBase, on HDFS, while
// servers die, freeze and lose replies, and then checks the whole history. It needs
// the build tag realhbase. With the flag -long it makes over 200 faults.
package chaos
