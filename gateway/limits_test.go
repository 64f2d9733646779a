package gateway_test

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/remora-hbase/remora/gateway"
	"github.com/remora-hbase/remora/hbase"
	t1 "github.com/remora-hbase/remora/internal/thriftwire/thrift1"
)

func TestBadRequestsAreRefusedAndSpareOthers(t *testing.T) {
	// Only a request that is half sent can wait for the stall to end.
	r := start(t, gateway.Config{MaxRequestSize: 1 << 20, MaxElements: 1000, Stall: time.Hour})
	bystander := r.dial()
	list := func(n int) string { return "\x0f\x00\x09\x02" + length(n) + strings.Repeat("\x00", min(n, 600)) }
	for request, want := range map[string]string{
		"\xff\xfe":                                                 "not a Thrift message",
		"hello, is this the right port?":                           "does not begin with a method's name",
		"POST / HTTP/1.1\r\n\r\n":                                  "400 Bad Request",
		"\x16\x03\x01\x02\x00":                                     "has no TLS",
		"\x01" + length(6) + "GSSAPI":                              "has no SASL",
		"\x80\x01\x00\x01" + length(5000):                          "does not begin with a method's name",
		"\x80\x01\x00\x02" + length(1) + "x" + length(0):           "it is not a call",
		length(1<<20+1) + "\x80":                                   "past the limit of 1048576 bytes",
		length(20) + header("getRow") + "\x0b\x00\x01" + length(9): "past the end of its frame",
		length(30) + header("getRow") + "\x00":                     "ends before its frame",
		header("getRow") + "\x0b\x00\x01" + length(1<<20+1):        "past the limit of 1048576 bytes",
		header("getRow") + "\x0b\x00\x01" + length(-1):             "negative size",
		header("getRow") + "\x63\x00\x09":                          "Unknown data type",
		header("getRow") + list(1<<30):                             "past the limit",
		header("getRow") + list(600) + list(600):                   "past the limit of 1000 elements",
		header("getRow") + strings.Repeat("\x0c\x00\x09", 40):      "Depth limit",
		header("append") + "\x00":                                  "Required field",

		header("getRow") + strings.Repeat("\x0b\x00\x09"+length(1000)+strings.Repeat("x", 1000), 2000): "past the limit of 1048576 bytes",
	} {
		c := r.dial()
		c.write(request)
		says(t, c.farewell(), want)
		bystander.checkGet()
	}
	if garbage, size := r.metric(`refusals_total{reason="garbage"}`), r.metric(`refusals_total{reason="size"}`); garbage != "13" || size != "5" {
		t.Errorf("%s refusals were for garbage, and %s for size", garbage, size)
	}
}

func TestStalledClientsAreDropped(t *testing.T) {
	r := start(t, gateway.Config{Stall: 200 * time.Millisecond})
	for _, half := range []string{"\x00", "\x80\x01", header("getRow") + "\x0b\x00\x01" + length(1<<20) + "t"} {
		c := r.dial()
		c.write(half)
		says(t, c.farewell(), "the rest of it did not come within 200ms")
		c.socket.Close()
	}

	must(t, r.table.Put(t.Context(), "large", hbase.Values{"d:v": make([]byte, 8<<20)}))
	r.dial().write(strings.Repeat(header("getRow")+"\x0b\x00\x01"+length(1)+"t\x0b\x00\x02"+length(5)+"large\x00", 10))
	eventually(t, "the client that does not read is dropped", func() bool {
		return r.metric(`refusals_total{reason="stalled"}`) == "4" && r.metric("connections")+r.metric("buffered_bytes") == "00"
	})
}

func TestMemoryIsBounded(t *testing.T) {
	r := start(t, gateway.Config{MaxBuffered: 4 << 20, Stall: time.Hour})
	value := bytes.Repeat([]byte("v"), 500_000)
	put := &t1.EditCall{Table: "t", Key: "large", Edits: []*t1.Edit{{Column: "d:v", Value: value}}}
	c, hog := r.dial(), r.dial()
	c.call("mutateRow", put, nil)
	says(t, c.try("getRows", &t1.RowsCall{Table: "t", Keys: slices.Repeat([]string{"large"}, 200)}, nil)+
		c.try("getRows", &t1.RowsCall{Table: "t", Keys: slices.Repeat([]string{key(1)}, 20_000)}, nil), "max-buffered")

	hog.write(header("getRow") + "\x0b\x00\x01" + length(100<<20) + strings.Repeat("x", 2_000_000))
	eventually(t, "the hog has filled the memory", func() bool {
		n, _ := strconv.ParseFloat(r.metric("buffered_bytes"), 64)
		return n > 1_800_000
	})
	c.checkGet()
	says(t, r.dial().try("mutateRow", put, nil), "max-buffered")
	hog.write(strings.Repeat("x", 1<<20))
	says(t, hog.farewell(), "max-buffered")
	c.call("mutateRow", put, nil)
	eventually(t, "the memory is free", func() bool { return r.metric("buffered_bytes") == "0" })
}

func TestConnectionsAreCapped(t *testing.T) {
	r := start(t, gateway.Config{MaxConnections: 200})
	var clients []client
	for range 200 {
		clients = append(clients, r.dial())
	}
	if said := r.dial().farewell(); said != "" {
		t.Errorf("one too many got %q", said)
	}
	for _, c := range clients {
		c.checkGet()
	}
	clients[0].socket.Close()
	eventually(t, "there is room", func() bool { return r.metric("connections") == "199" })
	r.dial().checkGet()
}
