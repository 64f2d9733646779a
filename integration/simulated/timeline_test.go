//go:build !race

package simulated

import (
	"fmt"
	"testing"
	"time"

	"github.com/remora-hbase/remora/internal/timeline"
	"github.com/remora-hbase/remora/remoratest"
)

func TestTimelinePredictsTheClient(t *testing.T) {
	faults := [timeline.Faults]func(*world){
		timeline.Frozen: func(w *world) { w.Cleanup(w.FreezeServer(w.farServer)) },
		timeline.Dead: func(w *world) {
			w.Inject(remoratest.Fault{CutConnection: true})
		},
		timeline.FrozenMeta: func(w *world) { w.Cleanup(w.FreezeServer(w.nearServer)) },
	}
	for _, query := range []string{
		"", "timeout=7s&rpc_timeout=2s", "timeout=1h&read_timeout=3s&write_timeout=4s&scan_timeout=5s&meta_read_timeout=7s&attempts=4&pause=1s",
		"meta_timeout=4s&attempts=1",
	} {
		for op := range timeline.Ops {
			for fault, begin := range faults {
				t.Run(fmt.Sprint(query, " ", op, " ", timeline.Fault(fault)), func(t *testing.T) {
					simulate(t, func(w *world) {
						client, err := w.dial(query)
						if w.want(err, nil); timeline.Fault(fault) != timeline.FrozenMeta {
							w.want(client.Warm(background, "t"), nil)
						}
						begin(w)
						var c tally
						start := time.Now()
						for range 100 { // the slowest has the longest pauses
							c.start(func() error { return calls[op.String()](client.Table("t"), w.far) })
						}
						c.Wait()
						took, want := time.Since(start), timeline.Remora(client.Config()).Lines[op][fault].Total
						const slack = 300 * time.Millisecond
						if c.failed.Load() != 100 || took > want+slack || took < want*85/100 {
							w.Errorf("%v after %v, and %v was predicted", &c, took, want)
						}
					})
				})
			}
		}
	}
}
