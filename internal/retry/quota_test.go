package retry

import (
	"testing"
	"time"
)

func TestQuotaWaitOfEveryRelease(t *testing.T) {
	for interval, want := range map[string]time.Duration{
		"1hr, 2mins, 3sec, 4ms": time.Hour + 2*time.Minute + 3004*time.Millisecond,
		"2hrs, 1min, 0ms":       121 * time.Minute,
		"1hrs, 2mins, 3.50sec":  time.Hour + 2*time.Minute + 3500*time.Millisecond,
		"0sec":                  0,
		"a while":               0,
	} {
		if got := quotaWait("number of requests exceeded - wait " + interval); got != want {
			t.Errorf("%q is %v, want %v", interval, got, want)
		}
	}
}

func FuzzQuotaWait(f *testing.F) {
	f.Add("-1sec")
	f.Add("2562047hrs")
	f.Fuzz(func(t *testing.T, interval string) {
		if d := quotaWait(" - wait " + interval); d < 0 || d+LongestPause(time.Hour, 99) < 0 {
			t.Fatalf("%q is %v", interval, d)
		}
	})
}
