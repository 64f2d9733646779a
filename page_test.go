package remora_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/remora-hbase/remora/hbase"
)

func FuzzPageToken(f *testing.F) {
	users, stop := exampleUsers()
	f.Cleanup(stop)
	scan := hbase.Scan{Start: "u#2", Limit: 1}
	_, token, err := users.ScanPage(ctx, scan, "")
	check(err)
	f.Add(token)
	f.Add(token[1:])
	f.Add(strings.Repeat("A", 7))
	f.Fuzz(func(t *testing.T, token string) {
		rows, _, err := users.ScanPage(ctx, scan, token)
		if err != nil && !errors.Is(err, hbase.ErrInvalid) || len(rows) > 0 && rows[0].Key < scan.Start {
			t.Fatalf("token %q gave %v, %v", token, rows, err)
		}
	})
}
