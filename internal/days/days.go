// Package days reads durations that are long enough to be counted in days.
package days

import (
	"strconv"
	"strings"
	"time"
)

// ParseDuration is time.ParseDuration, and also takes whole days, as in 30d.
func ParseDuration(text string) (time.Duration, error) {
	count, inDays := strings.CutSuffix(strings.ToLower(text), "d")
	if n, err := strconv.ParseUint(count, 10, 16); inDays && err == nil {
		return time.Duration(n) * 24 * time.Hour, nil
	}
	return time.ParseDuration(text)
}
