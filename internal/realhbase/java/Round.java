import static org.apache.hadoop.hbase.util.Bytes.toBytes;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.filter.*;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.Pair;

/**
 * A round of calls through HBase's own client. It returns a line for each answer, so that two
 * clusters can be compared.
 */
class Round {
  private static final byte[] D = toBytes("d");
  private static final byte[] E = toBytes("e");
  private static final byte[] Q = toBytes("q");
  private static final byte[] N = toBytes("n");

  private final List<String> lines = new ArrayList<>();

  private interface Step {
    void run() throws Exception;
  }

  /** The registry is "zk" or "rpc", at the given address. */
  static List<String> run(String registry, String address, String namespace) throws Exception {
    Configuration conf = HBaseConfiguration.create();
    conf.setInt("hbase.client.retries.number", 10);
    if (registry.equals("zk")) {
      conf.set("hbase.zookeeper.quorum", address);
    } else {
      conf.set("hbase.client.registry.impl", RpcConnectionRegistry.class.getName());
      conf.set("hbase.client.bootstrap.servers", address);
    }
    Round round = new Round();
    TableName name = TableName.valueOf(namespace, "t");
    try (Connection connection = ConnectionFactory.createConnection(conf); Admin admin = connection.getAdmin();
        Table table = connection.getTable(name); AsyncConnection async = ConnectionFactory.createAsyncConnection(conf).get()) {
      round.create(admin, name);
      round.writes(connection, table);
      round.reads(table);
      round.say("async get", () -> async.getTable(name).get(new Get(toBytes("k1"))).get());
      round.say("async scan", () -> async.getTable(name).scanAll(new Scan().setReversed(true)).get());
      round.administer(connection, admin, name);
    }
    return round.lines;
  }

  private void create(Admin admin, TableName name) {
    TableDescriptor schema = TableDescriptorBuilder.newBuilder(name)
        .setColumnFamily(ColumnFamilyDescriptorBuilder.newBuilder(D).setMaxVersions(3).build())
        .setColumnFamily(ColumnFamilyDescriptorBuilder.of(E)).build();
    act("create in no namespace", () -> admin.createTable(schema));
    act("create namespace", () -> admin.createNamespace(NamespaceDescriptor.create(name.getNamespaceAsString()).build()));
    say("exists before", () -> admin.tableExists(name));
    act("create", () -> admin.createTable(schema, new byte[][] {toBytes("k3"), toBytes("k6")}));
    act("create again", () -> admin.createTable(schema));
    say("exists", () -> admin.tableExists(name) + " " + admin.isTableAvailable(name) + " " + admin.isTableEnabled(name));
    say("versions", () -> admin.getDescriptor(name).getColumnFamily(D).getMaxVersions());
    say("listed", () -> admin.listTableNamesByNamespace(name.getNamespaceAsString()).length);
    say("servers", () -> admin.getClusterMetrics().getLiveServerMetrics().size());
  }

  private static Put put(String key, long timestamp, String value) {
    return new Put(toBytes(key)).addColumn(D, Q, timestamp, toBytes(value));
  }

  private void writes(Connection connection, Table table) {
    byte[] row = toBytes("k1");
    act("buffered puts", () -> {
      try (BufferedMutator buffer = connection.getBufferedMutator(table.getName())) {
        for (int i = 0; i < 9; i++) {
          buffer.mutate(put("k" + i, 1, "old" + i).addColumn(D, Q, 2, toBytes("new" + i)).addColumn(E, toBytes("c" + i), 3, Q));
        }
      }
    });
    act("put", () -> table.put(put("k1", 5, "five")));
    act("put, no family", () -> table.put(new Put(row).addColumn(N, Q, Q)));
    act("delete newest", () -> table.delete(new Delete(toBytes("k2")).addColumn(D, Q)));
    act("delete family version", () -> table.delete(new Delete(toBytes("k3")).addFamilyVersion(D, 2)));
    act("delete row", () -> table.delete(new Delete(toBytes("k4"))));
    say("increment", () -> table.incrementColumnValue(row, E, N, 5) + table.incrementColumnValue(row, E, N, -2));
    say("increment text", () -> table.increment(new Increment(row).addColumn(D, Q, 1)));
    say("append", () -> table.append(new Append(row).addColumn(D, Q, toBytes("!"))));
    for (CompareOperator op : List.of(CompareOperator.LESS, CompareOperator.EQUAL, CompareOperator.GREATER)) {
      say("check " + op, () -> table.checkAndMutate(
          CheckAndMutate.newBuilder(toBytes("k5")).ifMatches(D, Q, op, toBytes("a")).build(put("k5", 7, op.name()))).isSuccess());
    }
    say("check absent, increment", () -> table.checkAndMutate(
        CheckAndMutate.newBuilder(row).ifNotExists(E, Q).build(new Increment(row).addColumn(E, N, 10))).getResult());
    say("check filter, row mutations", () -> table.checkAndMutate(CheckAndMutate.newBuilder(toBytes("k6"))
        .ifMatches(new QualifierFilter(CompareOperator.EQUAL, new SubstringComparator("C6")))
        .build(RowMutations.of(List.of(put("k6", 9, "nine"), new Delete(toBytes("k6")).addFamily(E))))).isSuccess());
    say("row mutations", () -> table.mutateRow(RowMutations.of(List.of(put("k7", 9, "nine"), new Increment(toBytes("k7")).addColumn(E, N, 1)))));
    say("batch", () -> {
      Object[] results = new Object[3];
      table.batch(List.of(new Get(toBytes("k0")), put("k8", 9, "nine"), new Increment(toBytes("k9")).addColumn(E, N, 9)), results);
      return Arrays.asList(results);
    });
  }

  private void reads(Table table) {
    say("get", () -> table.get(new Get(toBytes("k1")).readAllVersions()));
    say("get, time range", () -> table.get(new Get(toBytes("k1")).setTimeRange(0, 2)));
    say("get many", () -> Arrays.asList(table.get(List.of(new Get(toBytes("k4")), new Get(toBytes("k8")).addFamily(E)))));
    say("exists", () -> table.exists(new Get(toBytes("k4"))) + " " + table.exists(new Get(toBytes("k5"))));
    scan(table, new Scan().readAllVersions().setCaching(2));
    scan(table, new Scan().withStartRow(toBytes("k7"), false).withStopRow(toBytes("k2"), true).setReversed(true));
    scan(table, new Scan().setStartStopRowForPrefixScan(toBytes("k")).setLimit(4).setMaxResultSize(1));
    scan(table, new Scan().setBatch(1).readVersions(2));
    for (Filter filter : List.of(
        new FuzzyRowFilter(List.of(new Pair<>(toBytes("?5"), new byte[] {1, 0}))),
        new MultiRowRangeFilter(Arrays.asList(new MultiRowRangeFilter.RowRange("k1", false, "k3", true))),
        new FilterList(FilterList.Operator.MUST_PASS_ONE, new PrefixFilter(toBytes("k2")), new ColumnPrefixFilter(toBytes("c7"))),
        new SingleColumnValueFilter(D, Q, CompareOperator.EQUAL, new RegexStringComparator("^n.*e$")),
        new FilterList(new FirstKeyOnlyFilter(), new KeyOnlyFilter(true)))) {
      scan(table, new Scan().setFilter(filter));
    }
  }

  private void administer(Connection connection, Admin admin, TableName name) {
    String snapshot = name.getNamespaceAsString();
    say("regions", () -> connection.getRegionLocator(name).getAllRegionLocations().size());
    act("flush", () -> admin.flush(name));
    act("add family", () -> admin.addColumnFamily(name, ColumnFamilyDescriptorBuilder.of(N)));
    act("delete family", () -> admin.deleteColumnFamily(name, E));
    act("snapshot", () -> admin.snapshot(snapshot, name));
    act("delete while enabled", () -> admin.deleteTable(name));
    act("disable", () -> admin.disableTable(name));
    say("get while disabled", () -> connection.getTable(name).get(new Get(toBytes("k1"))));
    act("truncate", () -> admin.truncateTable(name, true));
    say("rows after truncate", () -> connection.getTable(name).getScanner(new Scan()).next());
    act("disable", () -> admin.disableTable(name));
    act("restore", () -> admin.restoreSnapshot(snapshot));
    act("enable", () -> admin.enableTable(name));
    say("restored", () -> connection.getTable(name).get(new Get(toBytes("k1"))));
    act("delete snapshot", () -> admin.deleteSnapshot(snapshot));
    act("disable", () -> admin.disableTable(name));
    act("delete", () -> admin.deleteTable(name));
    act("delete namespace", () -> admin.deleteNamespace(name.getNamespaceAsString()));
  }

  private void scan(Table table, Scan scan) {
    say("scan", () -> {
      List<Result> rows = new ArrayList<>();
      try (ResultScanner scanner = table.getScanner(scan)) {
        scanner.forEach(rows::add);
      }
      return rows;
    });
  }

  private void act(String what, Step step) {
    say(what, () -> {
      step.run();
      return "done";
    });
  }

  private void say(String what, Callable<Object> call) {
    try {
      lines.add(what + ": " + show(call.call()));
    } catch (Exception e) {
      lines.add(what + ": " + e.getClass().getSimpleName());
    }
  }

  /** Leaves out the timestamps that came from a server's clock. */
  private static String show(Object answer) {
    if (answer instanceof List<?> list) {
      return list.stream().map(Round::show).toList().toString();
    }
    if (answer instanceof Result result && !result.isEmpty()) {
      return result.listCells().stream().map(c -> String.join("/", Bytes.toString(CellUtil.cloneRow(c)),
          Bytes.toString(CellUtil.cloneFamily(c)), Bytes.toString(CellUtil.cloneQualifier(c)),
          c.getTimestamp() < 100 ? "" + c.getTimestamp() : "now", Bytes.toStringBinary(CellUtil.cloneValue(c)))).toList().toString();
    }
    return String.valueOf(answer);
  }
}
