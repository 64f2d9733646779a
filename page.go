package remora

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/wire"
)

// ScanPage returns up to scan.Limit rows, and a token for the page after them.
// Pass an empty token for the first page; an empty next means that this was the
// last. One deadline covers the page.
//
// A token is safe in a URL and holds nothing open on a server, so it works at any
// later time and from any process, with a scan of the same table and range. It is
// not secret, for it holds the page's last key, but no token leads outside the
// scan's range.
func (t *Table) ScanPage(ctx context.Context, scan hbase.Scan, token string) (rows []hbase.Row, next string, err error) {
	refuse := func(why string) ([]hbase.Row, string, error) {
		return nil, "", &hbase.OpError{Op: "scan", Table: t.name, Err: wire.Invalid(why)}
	}
	size, rest := scan.Limit, scan
	if size < 1 || scan.Parallel > 1 {
		return refuse("a page needs a Limit, and cannot be Parallel")
	}
	if token != "" {
		decoded, _ := base64.RawURLEncoding.DecodeString(token) // a bad one fails the comparison
		last := string(decoded[min(tokenHeader, len(decoded)):])
		beforeStart := scan.Start != "" && last != scan.Start && (last < scan.Start) != scan.Reverse
		if last == "" || beforeStart || token != t.pageToken(&scan, last) {
			return refuse("the page token is damaged, or is for another table or range")
		}
		rest.Start, rest.ExcludeStart = last, true
	}

	ctx, cancel := t.transport.WithDeadline(ctx)
	defer cancel()
	rest.Limit = min(size, math.MaxInt-1) + 1 // one more row shows whether a page follows
	for row, err := range t.Scan(ctx, rest) {
		switch {
		case err != nil:
			return nil, "", err
		case len(rows) == size:
			return rows, t.pageToken(&scan, rows[size-1].Key), nil
		}
		rows = append(rows, row)
	}
	return rows, "", nil
}

// A token is its format's version, a checksum and the last key.
const (
	tokenVersion = 1
	tokenHeader  = 1 + 4
)

func (t *Table) pageToken(scan *hbase.Scan, last string) string {
	identity := fmt.Appendf(nil, "%x %x %x %x %t %x", t.name, scan.Start, scan.Stop, scan.Prefix, scan.Reverse, last)
	token := binary.BigEndian.AppendUint32([]byte{tokenVersion}, crc32.ChecksumIEEE(identity))
	return base64.RawURLEncoding.EncodeToString(append(token, last...))
}
