package retry

import (
	"strings"
	"time"
)

var quotaUnits = strings.NewReplacer(", ", "", "hrs", "h", "hr", "h", "mins", "m", "min", "m", "sec", "s")

// quotaWait reads the interval that ends a quota's refusal, as in "- wait 2mins,
// 3sec, 4ms". It returns zero if there is none.
func quotaWait(message string) time.Duration {
	_, interval, _ := strings.Cut(message, " - wait ")
	d, _ := time.ParseDuration(quotaUnits.Replace(interval))
	const longest = 400 * 24 * time.Hour // above any quota's period, and far from overflow
	return min(max(d, 0), longest)
}
