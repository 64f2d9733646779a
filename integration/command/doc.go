// Package command tests Remora from outside: the built program in pipes and in a
// terminal, the manual's code and commands, and installing. Its cluster is the embedded
// one or, with the tag realhbase, a real one.
package command
