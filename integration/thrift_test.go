package integration

import (
	"flag"
	"fmt"
	"net"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/gateway"
)

// startGateway returns the address of a gateway that stops with the test.
func startGateway(t testing.TB, client *remora.Client, cfg gateway.Config) string {
	t.Helper()
	g, err := gateway.New(client, cfg)
	must(t, err)
	t.Cleanup(g.Close)
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	go g.Serve(l) //nolint:errcheck // Close ends it
	return l.Addr().String()
}

// What each API lacks, in the words of its refusals. docs/thrift.md has the same list.
var thriftLacks = map[string]string{
	"both": `FamilyTimeRanges in a get|CellOffset in a scan|TimeRange in an increment|append under a condition|TimeRange in a condition`,
	"1": `no CellLimit|lower bound on timestamps|newest version in a scan|filter language cannot say|delete one version|one timestamp for|` +
		`no FsyncWAL|Attributes in an increment|one (column|family) at a time|different mutations atomically|only conditional write|` +
		`no split keys|Thrift 1 cannot set|(alter|truncate|namespaces?) .*Thrift 1 has no such call|namespaces: .*no such call`,
	"2":     `Thrift 2 has no such call`,
	"old 2": `of HBase 2.2 or later|filter language cannot say|too old for (checkAndMutate|\w+Table\w*|\w+Namespace\w*)`,
}

// conformance is the tests that use a client as any program would, and do not look at the
// native protocol.
var conformance = []func(*testing.T){
	TestGetSelectsColumns, TestDeleteTellsFamilyFromColumn, TestGetManyAnswersByKey, TestGetManyOfLargeRows, TestBatchAnswersEachMutation,
	TestLaterWriteWins, TestHopelessCallsFailAtOnce, TestOversizedRowFailsOnlyItsReader, TestAwkwardKeysAndNames,
	TestEveryKindOfDelete, TestReadsSelectVersions, TestCellsExpire,
	TestIncrementAndAppend, TestConcurrentIncrementsAreExact, TestBatchAnswersEachIncrementInOrder, TestWritesOutrankEarlierIncrements,
	TestConditions, TestAtomicIsAllOrNone, TestUpdatesLoseNothing,
	TestScanMatchesAModel, TestPageTokenServesOnlyItsOwnScan, TestScanSurvivesRegionChanges,
	TestNumbersCompareBySign, TestKeyFiltersMatchAModel, TestNestedColumnPrefixesAllMatch,
	TestCreateListDrop, TestCreateRefusesBadTables, TestEnableDisableTruncate, TestNamespaces, TestEnsureTable,
	TestTypedRows, TestPutManyReportsItsLastFailure, TestBorrowedSaltedScanIsInOrder, TestDeletePrefix, TestTypedUpdateLosesNothing,
	TestWriterKeepsEachRowsOrderWhileARegionMoves, TestDirectPutFollowsAFlushedDelete, TestWriterReportsEachFailureAndWritesTheRest,
}

// On a real cluster, the Thrift servers are the stock ones. On the embedded one, they are gateways.
func TestThriftConformance(t *testing.T) {
	// Each step of a property test takes several calls over Thrift.
	if checks := flag.Lookup("rapid.checks"); checks.Value.String() == checks.DefValue {
		must(t, checks.Value.Set("15"))
		defer func() { must(t, checks.Value.Set(checks.DefValue)) }()
	}
	for api := 1; api <= 2; api++ {
		t.Run(fmt.Sprint("Thrift", api), func(t *testing.T) {
			lacks, tests := thriftLacks["both"]+"|"+thriftLacks[fmt.Sprint(api)], conformance
			if api == 2 && !atLeast("2.2") {
				lacks += "|" + thriftLacks["old 2"]
			} else if api == 2 {
				tests = append(tests, TestAlterKeepsWhatItDoesNotKnow)
			}
			via = &front{addr: thriftServer(t, api), api: api, lacks: regexp.MustCompile(lacks)}
			defer func() { via = nil }()
			for _, test := range tests {
				_, name, _ := strings.Cut(runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name(), ".Test")
				t.Run(name, test)
			}
		})
	}
}
