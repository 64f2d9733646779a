// Package plural words a count.
package plural

import "fmt"

// Of returns a number and its noun, as in "1 row" and "2 rows".
func Of[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
