import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Runs one benchmark workload through HBase's Java client, as package internal/bench does for Go.
 *
 * <p>Arguments: sync, async or buffered, ZooKeeper's address, workload, callers, rows, and the longest
 * warm-up and the duration in milliseconds. Each byte of input asks for another measurement.
 */
public class Peer {
  private static final TableName TABLE = TableName.valueOf("remora_bench");
  private static final byte[] FAMILY = {'d'};
  private static final byte[][] QUALIFIERS = {{'a'}, {'b'}, {'c'}, {'d'}};
  private static final int KEY_SIZE = 16;
  private static final int VALUE_SIZE = 25;

  private static final LongAdder ops = new LongAdder();
  /** Buckets are the top 16 bits of the nanoseconds as a float. */
  private static final AtomicLongArray latencies = new AtomicLongArray(1 << 15);

  private static volatile boolean measuring;
  private static String workload;
  private static int rows;
  private static BufferedMutator mutator;

  public static void main(String[] args) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((thread, e) -> fail(e));
    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.zookeeper.quorum", args[1]);
    workload = args[2];
    int callers = Integer.parseInt(args[3]);
    rows = Integer.parseInt(args[4]);

    if (args[0].equals("async")) {
      var table = ConnectionFactory.createAsyncConnection(conf).get().getTable(TABLE);
      for (int i = 0; i < callers; i++) {
        loop(table);
      }
    } else {
      Connection connection = ConnectionFactory.createConnection(conf);
      mutator = args[0].equals("buffered") ? connection.getBufferedMutator(TABLE) : null;
      for (int i = 0; i < callers; i++) {
        new Thread(() -> loop(connection)).start();
      }
    }

    awaitCompiler(Long.parseLong(args[5]));
    do {
      Thread.sleep(1000);
      measure(Long.parseLong(args[6]));
    } while (System.in.read() >= 0);
    Runtime.getRuntime().halt(0);
  }

  /** Waits until the JIT compiler has been all but idle for two seconds. */
  private static void awaitCompiler(long mostMillis) throws InterruptedException {
    var compiler = ManagementFactory.getCompilationMXBean();
    long before = 0;
    for (long waited = 0; waited < mostMillis; waited += 2000) {
      Thread.sleep(2000);
      long now = compiler.getTotalCompilationTime();
      if (waited >= 6000 && now - before < 100) {
        return;
      }
      before = now;
    }
  }

  private static void measure(long millis) throws Exception {
    for (int i = 0; i < latencies.length(); i++) {
      latencies.set(i, 0);
    }
    System.err.println("measuring");
    var os = (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    long start = System.nanoTime();
    long opsBefore = ops.sum();
    long cpuBefore = os.getProcessCpuTime();
    measuring = true;
    Thread.sleep(millis);
    measuring = false;
    double seconds = (System.nanoTime() - start) / 1e9;
    long done = ops.sum() - opsBefore;
    long cpu = os.getProcessCpuTime() - cpuBefore;
    System.err.println("measured");
    System.out.printf(Locale.ROOT,
        "{\"ops\":%d,\"ops_per_s\":%f,\"cpu_us_per_op\":%f,\"p50_ms\":%f,\"p99_ms\":%f,\"rss_mb\":%f}%n",
        done, done / seconds, cpu / 1e3 / done, quantile(0.5), quantile(0.99), peakRss());
  }

  private static String pick() {
    return !workload.equals("mixed") ? workload : ThreadLocalRandom.current().nextBoolean() ? "get" : "put";
  }

  private static void loop(Connection connection) {
    try (Table table = connection.getTable(TABLE)) {
      while (true) {
        long start = System.nanoTime();
        record(start, call(table));
      }
    } catch (Exception e) {
      fail(e);
    }
  }

  /** Makes one call and returns the operations that it counts as. */
  private static int call(Table table) throws Exception {
    switch (pick()) {
      case "get":
        Get get = new Get(key());
        return check(get, table.get(get));
      case "put":
        table.put(put());
        return 1;
      case "mget":
        List<Get> gets = gets();
        return check(gets, Arrays.asList(table.get(gets)));
      case "load":
        List<Put> puts = puts();
        if (mutator != null) {
          mutator.mutate(puts);
        } else {
          table.put(puts);
        }
        return puts.size();
      default:
        ScanCheck scan = new ScanCheck();
        try (ResultScanner scanner = table.getScanner(scan.scan)) {
          scanner.forEach(scan::visit);
        }
        return scan.finish();
    }
  }

  private static void loop(AsyncTable<AdvancedScanResultConsumer> table) {
    long start = System.nanoTime();
    call(table).whenComplete((count, e) -> {
      if (e != null) {
        fail(e);
      }
      record(start, count);
      loop(table);
    });
  }

  private static CompletableFuture<Integer> call(AsyncTable<AdvancedScanResultConsumer> table) {
    switch (pick()) {
      case "get":
        Get get = new Get(key());
        return table.get(get).thenApply(result -> check(get, result));
      case "put":
        return table.put(put()).thenApply(done -> 1);
      case "mget":
        List<Get> gets = gets();
        return table.getAll(gets).thenApply(results -> check(gets, results));
      case "load":
        List<Put> puts = puts();
        return table.putAll(puts).thenApply(done -> puts.size());
      default:
        ScanCheck scan = new ScanCheck();
        table.scan(scan.scan, scan);
        return scan.done.thenApply(done -> scan.finish());
    }
  }

  private static byte[] key() {
    long mixed = (1 + ThreadLocalRandom.current().nextInt(rows)) * 0x9E3779B97F4A7C15L;
    return HexFormat.of().toHexDigits(mixed).getBytes(StandardCharsets.ISO_8859_1);
  }

  private static List<Get> gets() {
    List<Get> gets = new ArrayList<>(100);
    while (gets.size() < 100) {
      gets.add(new Get(key()));
    }
    return gets;
  }

  private static Put put() {
    Put put = new Put(key(), true);
    for (byte[] qualifier : QUALIFIERS) {
      byte[] value = Arrays.copyOf(put.getRow(), VALUE_SIZE);
      Arrays.fill(value, KEY_SIZE, VALUE_SIZE, qualifier[0]);
      put.addColumn(FAMILY, qualifier, value);
    }
    return put;
  }

  private static List<Put> puts() {
    List<Put> puts = new ArrayList<>(1000);
    while (puts.size() < 1000) {
      puts.add(put());
    }
    return puts;
  }

  /** Returns the last cell of a row that has the right shape. */
  private static Cell last(Result row) {
    require(row.size() == QUALIFIERS.length);
    Cell c = row.rawCells()[QUALIFIERS.length - 1];
    require(c.getValueLength() == VALUE_SIZE && c.getValueArray()[c.getValueOffset() + VALUE_SIZE - 1] == 'd');
    return c;
  }

  private static int compare(Cell c, byte[] key) {
    return Bytes.compareTo(c.getValueArray(), c.getValueOffset(), KEY_SIZE, key, 0, key.length);
  }

  private static int check(Get get, Result row) {
    require(compare(last(row), get.getRow()) == 0);
    return 1;
  }

  private static int check(List<Get> gets, List<Result> rows) {
    for (int i = 0; i < gets.size(); i++) {
      check(gets.get(i), rows.get(i));
    }
    return gets.size();
  }

  /** A full or a short scan, and the check of its rows. */
  private static class ScanCheck implements AdvancedScanResultConsumer {
    final boolean full = workload.equals("scan");
    final Scan scan = full ? new Scan() : new Scan().withStartRow(key()).setLimit(50).setReadType(Scan.ReadType.PREAD);
    final CompletableFuture<Void> done = new CompletableFuture<>();
    final byte[] previous = new byte[KEY_SIZE];
    int seen;

    void visit(Result row) {
      Cell c = last(row);
      require(seen == 0 && !full ? compare(c, scan.getStartRow()) == 0 : compare(c, previous) > 0);
      System.arraycopy(c.getValueArray(), c.getValueOffset(), previous, 0, KEY_SIZE);
      if (++seen % 1000 == 0) {
        ops.add(1000);
      }
    }

    int finish() {
      require(full ? seen == rows : seen == 50 || seen > 0 && scan.getStartRow()[0] == 'f');
      return full ? seen % 1000 : 1;
    }

    @Override
    public void onNext(Result[] results, ScanController controller) {
      Arrays.asList(results).forEach(this::visit);
    }

    @Override
    public void onError(Throwable e) {
      fail(e);
    }

    @Override
    public void onComplete() {
      done.complete(null);
    }
  }

  private static void record(long start, int count) {
    ops.add(count);
    if (measuring) {
      latencies.incrementAndGet(Float.floatToIntBits(System.nanoTime() - start) >> 16);
    }
  }

  private static double quantile(double q) {
    long total = 0;
    for (int i = 0; i < latencies.length(); i++) {
      total += latencies.get(i);
    }
    long below = 0;
    for (int i = 0; i < latencies.length(); i++) {
      below += latencies.get(i);
      if (below > 0 && below >= q * total) {
        return Float.intBitsToFloat(i << 16) / 1e6;
      }
    }
    return 0;
  }

  private static double peakRss() throws Exception {
    String line = Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(l -> l.startsWith("VmHWM:")).findFirst().orElseThrow();
    return Long.parseLong(line.replaceAll("\\D", "")) * 1024 / 1e6;
  }

  private static void require(boolean right) {
    if (!right) {
      fail(new AssertionError("wrong result"));
    }
  }

  private static void fail(Throwable e) {
    e.printStackTrace();
    Runtime.getRuntime().halt(1);
  }
}
