// Package simulated tests the client's behaviour in time against the embedded
// cluster, on the clock of testing/synctest. Its times are exact, so its tests can
// hold the client to them on any machine.
//
// They are not built with the race detector, which thousands of goroutines on that
// clock make very slow, and can crash.
package simulated
