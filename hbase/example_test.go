package hbase_test

import (
	"fmt"
	"time"

	"github.com/remora-hbase/remora/hbase"
)

func ExampleBetween() {
	noon := time.Date(2027, time.January, 31, 12, 0, 0, 0, time.UTC)
	fmt.Println(hbase.Between(noon, noon.Add(time.Second)), hbase.Between(noon, time.Time{}))
	// Output: {1801396800000 1801396801000} {1801396800000 0}
}
