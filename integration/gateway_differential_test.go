//go:build realhbase

package integration

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	gocmp "github.com/google/go-cmp/cmp"

	"github.com/remora-hbase/remora/gateway"
	"github.com/remora-hbase/remora/internal/thriftwire"
)

var thriftSeed = flag.Uint64("thrift-seed", 1, "the seed of the gateway's differential test")

// A transcript reads any message as text, so that a comparison does not rest on our IDL.
type transcript struct {
	text string
	// number is the last i32 that it read, which may be a scanner's id.
	number int32
}

func (s *transcript) Read(ctx context.Context, p thrift.TProtocol) (err error) {
	s.text, err = s.value(ctx, p, thrift.STRUCT)
	return err
}

func (s *transcript) value(ctx context.Context, p thrift.TProtocol, kind thrift.TType) (text string, err error) {
	var parts []string
	add := func(label string, kind thrift.TType) {
		if err == nil {
			text, err = s.value(ctx, p, kind)
			parts = append(parts, label+text)
		}
	}
	switch kind {
	case thrift.STRUCT:
		for err == nil {
			var id int16
			if _, kind, id, err = p.ReadFieldBegin(ctx); kind == thrift.STOP {
				break
			}
			add(fmt.Sprint(id, ":"), kind)
		}
	case thrift.LIST:
		kind, n, failed := p.ReadListBegin(ctx)
		for err = failed; n > 0; n-- {
			add("", kind)
		}
	case thrift.MAP:
		_, kind, n, failed := p.ReadMapBegin(ctx)
		for err = failed; n > 0; n-- {
			key, _ := s.value(ctx, p, thrift.STRING)
			add(key+"=", kind)
		}
		slices.Sort(parts)
	case thrift.STRING:
		text, err = p.ReadString(ctx)
		return fmt.Sprintf("%q", text), err
	case thrift.I64:
		n, err := p.ReadI64(ctx)
		if time.Since(time.UnixMilli(n)).Abs() < time.Hour {
			return "now", err
		}
		return fmt.Sprint(n), err
	case thrift.I32:
		s.number, err = p.ReadI32(ctx)
		return fmt.Sprint(s.number), err
	case thrift.I16:
		n, err := p.ReadI16(ctx)
		return fmt.Sprint(n), err
	default: // a bool or a byte
		n, err := p.ReadByte(ctx)
		return fmt.Sprint(n), err
	}
	return "{" + strings.Join(parts, " ") + "}", err
}

// A caller is a connection to one of the two servers, with a table of its own.
type caller struct {
	t     *testing.T
	addr  string
	table string
	conn  *thriftwire.Conn
	last  time.Time
	log   []string
	// asked is the last random call.
	asked []byte
}

var failureKinds = regexp.MustCompile(`NoSuchColumnFamily|TableNotDisabled|InvalidFamilyOperation|NamespaceNotFound`)

// call logs a reply. Of a failure, whose words differ, it logs the kind.
func (c *caller) call(method string, args thriftwire.Writable) (reply transcript, failed bool) {
	if time.Since(c.last) > stockIdle/3 {
		socket, err := new(net.Dialer).DialContext(c.t.Context(), "tcp", c.addr)
		must(c.t, err)
		c.t.Cleanup(func() { socket.Close() })
		c.conn = thriftwire.NewConn(socket, thriftwire.Limits{Bytes: 1 << 30, Elements: 1 << 30})
		c.conn.Speak(thriftwire.Dialect{})
	}
	must(c.t, cmp.Or(c.conn.Send(thriftwire.Header{Method: method, Kind: thrift.CALL}, args), c.conn.Await()))
	header, err := c.conn.ReadHeader()
	must(c.t, cmp.Or(err, c.conn.ReadBody(&reply)))
	c.last = time.Now()
	// The stock server also marks some results as partial that end their row.
	text := strings.NewReplacer(c.table, "T", "} 3:0 4:1}", "} 3:0 4:0}").Replace(reply.text)
	if failed = header.Kind == thrift.EXCEPTION || text != "{}" && !strings.HasPrefix(text, "{0:"); failed {
		if text = "failed " + failureKinds.FindString(text); method == "enableTable" {
			text = "failed " // the stock Thrift 2 server gives no class
		}
	} else if strings.Contains(method, "cannerOpen") || method == "openScanner" {
		text = "opened"
	}
	c.log = append(c.log, method+" "+text)
	return reply, failed
}

// scan reads a scanner to its end, in pages of n.
func (c *caller) scan(open string, args thriftwire.Writable, fetch, closing string, n int32) {
	id, failed := c.call(open, args)
	for call := (&thriftwire.ScannerCall{ID: id.number, Rows: &n}); !failed; {
		var page transcript
		if page, failed = c.call(fetch, call); failed || page.text == "{0:{}}" {
			c.call(closing, call)
			c.call(fetch, call)
			return
		}
	}
}

// dice draw the parts of calls from few values, so that they often meet.
type dice struct{ *rand.Rand }

func (d dice) pick(from ...string) string { return from[d.IntN(len(from))] }
func (d dice) flip() bool                 { return d.IntN(2) == 0 }
func (d dice) key() string                { return d.pick("a", "a\x00", "ab", "b", "m", "m\xff", "z", "\xff") }
func (d dice) bound() string              { return d.pick("", "", d.key(), d.key(), "c") }
func (d dice) column() string             { return d.pick("d:", "d:a", "d:b:c", "d:\xe9", "e:a") }
func (d dice) value() []byte              { return []byte(d.pick("", "1", "22", "\x00\xff")) }

// scope is a column or a family, and seldom one that the table lacks.
func (d dice) scope() string {
	if d.IntN(40) == 0 {
		return "x"
	}
	return d.pick(d.column(), d.column(), "d", "e")
}

// scopes puts families last, since the stock server lets f:q cancel an earlier f.
func (d dice) scopes() []string { return thriftwire.FamiliesLast(some(d, 0, 3, d.scope)) }

func (d dice) filter() string {
	one := func() string {
		return d.pick("KeyOnlyFilter()", "FirstKeyOnlyFilter()", "ValueFilter(>, 'binary:1')", "QualifierFilter(!=, 'substring:A')", "ColumnPrefixFilter('b')",
			"RowFilter(=, 'regexstring:^[am]')", "ColumnPaginationFilter(2, 1)", "FamilyFilter(=, 'binaryprefix:e')", "SKIP ValueFilter(!=, 'binary:22')")
	}
	return d.pick(one(), one(), "("+one()+") AND ValueFilter(<=, 'binary:22')", "ColumnPrefixFilter('a') OR ValueFilter(=, 'binary:')", "Broken(")
}

func some[T any](d dice, least, most int, draw func() T) (list []T) { //nolint:forbidigo // a constraint
	for range least + d.IntN(most-least+1) {
		list = append(list, draw())
	}
	return list
}

func maybe[T any](d dice, value T) *T { //nolint:forbidigo // a constraint
	if d.IntN(3) > 0 {
		return nil
	}
	return &value
}

// The same random calls go to the stock server and to the gateway, and each reply must be the
// same. The calls leave out only the differences that docs/gateway.md lists.
func TestGatewayAnswersAsTheStockServerDoes(t *testing.T) {
	needs(t, "2.6", "the stock server that the gateway follows")
	for api, s := range map[int]script{1: {thrift1Call, thrift1Admin}, 2: {thrift2Call, thrift2Admin}} {
		t.Run(fmt.Sprint("Thrift", api), func(t *testing.T) {
			callers := []*caller{
				{t: t, addr: thriftServer(t, api), table: createTable(t, "b", "m\xff")},
				{t: t, addr: startGateway(t, connect(t), gateway.Config{API: api}), table: createTable(t, "b", "m\xff")},
			}
			var answers, failures, differences int
			compare := func(what string) {
				if diff := gocmp.Diff(callers[0].log, callers[1].log); diff != "" {
					if t.Errorf("%s, %s, differs (-stock +gateway):\n%.3000s", what, callers[0].asked, diff); differences == 5 {
						t.FailNow()
					}
					differences++
				}
				for _, line := range callers[0].log {
					if answers++; strings.Contains(line, " failed ") {
						failures++
					}
				}
				callers[0].log, callers[1].log = nil, nil
			}
			for step := range sized(500, 10_000) {
				for _, c := range callers {
					// Old timestamps would soon all be hidden by deletes.
					s.call(c, dice{rand.New(rand.NewPCG(*thriftSeed, uint64(step)))}, int64(step/20))
				}
				compare(fmt.Sprintf("step %d of seed %d", step, *thriftSeed))
				time.Sleep(time.Millisecond) // so that the next write has a later timestamp
			}
			for _, c := range callers {
				c.table = "zz" + tableName()
				s.admin(c)
			}
			if compare("administration"); failures == 0 || failures > answers/4 {
				t.Errorf("%d of %d calls failed", failures, answers)
			}
		})
	}
}

type script struct {
	// call makes a random call, with timestamps near the given one.
	call  func(c *caller, d dice, era int64)
	admin func(c *caller)
}
