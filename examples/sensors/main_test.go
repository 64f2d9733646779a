package main

import (
	"strings"
	"testing"

	"github.com/remora-hbase/remora/remoratest"
)

func TestRun(t *testing.T) {
	const tour = "Loaded 4320 readings. The garden's latest:\n  23:59  -0.1 °C\n  23:58  -0.2 °C\n  23:57  -0.3 °C\n2040 readings are below freezing.\n"
	for url, says := range map[string]string{"": "Using an embedded cluster", remoratest.Start(t, remoratest.Config{}).URL(): "Using the cluster in REMORA_URL"} {
		t.Setenv("REMORA_URL", url)
		var out strings.Builder
		if err := run(t.Context(), &out); err != nil || !strings.HasPrefix(out.String(), says) || !strings.HasSuffix(out.String(), tour) {
			t.Errorf("with REMORA_URL=%q: %v\n%s", url, err, &out)
		}
	}
}
