//go:build realhbase

package integration

import (
	"fmt"
	"slices"
	"testing"
)

func TestJavaReadsImportedReadings(t *testing.T) {
	needs(t, "2.0", "the Java oracle")
	const minutes = 10_000
	var asked, keys []string
	for minute := range minutes {
		asked = append(asked, fmt.Sprint("reverse-time:", minute*60_000), fmt.Sprintf("double:%d.5", minute-9))
	}
	encoded, celsius := java(t, "bytes", asked...), map[string]string{}
	for pair := range slices.Chunk(encoded, 2) {
		for _, device := range []string{"d1\x00\x01", "d10\x00\x01"} {
			keys, celsius[device+pair[0]] = append(keys, "bucket-of-7:"+device+pair[0]), pair[1]
		}
	}
	want, got := map[string]string{}, map[string]string{}
	for i, bucket := range java(t, "bytes", keys...) {
		key := keys[i][len("bucket-of-7:"):]
		want[bucket+key] = celsius[key]
	}
	for cell := range slices.Chunk(java(t, "scan", importReadings(t, minutes)), 5) {
		got[cell[0]] = cell[3]
	}
	equal(t, "what Java reads, against what it would write", got, want)
}
