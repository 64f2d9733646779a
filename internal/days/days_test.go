package days

import (
	"testing"
	"time"
)

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{"30d": 720 * time.Hour, "1D": 24 * time.Hour, "90m": 90 * time.Minute, "d": 0, "-1d": 0, "999999d": 0, "30": 0} {
		if got, err := ParseDuration(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%s gave %v, %v", text, got, err)
		}
	}
}
