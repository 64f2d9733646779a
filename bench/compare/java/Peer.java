import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Table;

/**
 * Measures HBase's Java client, as internal/bench/run.go does for Go.
 *
 * <p>Its argument is sync, async or buffered. Each line of input asks for one measurement: the workload,
 * callers, rows, columns and value size, and then in milliseconds the longest wait for the compiler,
 * the warm-up and the duration. So one JVM serves every round, and stays warm.
 */
public final class Peer {
  private static Connection connection;
  private static AsyncConnection asyncConnection;

  private final LongAdder ops = new LongAdder();
  /** Buckets are the top 16 bits of the nanoseconds as a float. */
  private final AtomicLongArray latencies = new AtomicLongArray(1 << 15);

  private final Semaphore ended = new Semaphore(0);
  private int started;
  private volatile boolean measuring;
  private volatile boolean over;
  private BufferedMutator mutator;

  public static void main(String[] args) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((thread, e) -> fail(e));
    Configuration conf = HBaseConfiguration.create();
    if (args[0].equals("async")) {
      asyncConnection = ConnectionFactory.createAsyncConnection(conf).get();
    } else {
      connection = ConnectionFactory.createConnection(conf);
    }
    var in = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = in.readLine()) != null; ) {
      new Peer().run(args[0].equals("buffered"), line.split(" "));
    }
    Runtime.getRuntime().halt(0);
  }

  private void run(boolean buffered, String[] words) throws Exception {
    Files.writeString(Path.of("/proc/self/clear_refs"), "5"); // forgets the peak of memory
    // The table may be a new one.
    if (connection != null) {
      connection.clearRegionLocationCache();
      connection.getRegionLocator(Data.TABLE).getAllRegionLocations();
      mutator = buffered ? connection.getBufferedMutator(Data.TABLE) : null;
    } else {
      asyncConnection.clearRegionLocationCache();
      asyncConnection.getRegionLocator(Data.TABLE).getAllRegionLocations().get();
    }
    Data data = new Data(Integer.parseInt(words[2]), Integer.parseInt(words[3]), Integer.parseInt(words[4]));
    for (int i = Integer.parseInt(words[1]); i > 0; i--) {
      start(new Caller(words[0], data, ops));
    }
    if (words[0].equals("get-beside-scan")) {
      start(new Caller("scan", data, new LongAdder()));
    }
    awaitCompiler(Long.parseLong(words[5]));
    Thread.sleep(Long.parseLong(words[6]));
    String result = measure(Long.parseLong(words[7]));
    over = true;
    ended.acquire(started);
    if (mutator != null) {
      mutator.close();
    }
    System.out.println(result);
  }

  private void start(Caller caller) {
    started++;
    if (connection == null) {
      loop(caller, asyncConnection.getTable(Data.TABLE));
      return;
    }
    new Thread(() -> {
      try (Table table = connection.getTable(Data.TABLE)) {
        while (!over) {
          long start = System.nanoTime();
          record(caller, start, caller.call(table, mutator));
        }
      } catch (Exception e) {
        fail(e);
      }
      ended.release();
    }).start();
  }

  private void loop(Caller caller, AsyncTable<AdvancedScanResultConsumer> table) {
    if (over) {
      ended.release();
      return;
    }
    long start = System.nanoTime();
    caller.call(table).whenComplete((count, e) -> {
      if (e != null) {
        fail(e);
      }
      record(caller, start, count);
      loop(caller, table);
    });
  }

  private void record(Caller caller, long start, int count) {
    caller.ops.add(count);
    if (measuring && caller.ops == ops) {
      latencies.incrementAndGet(Float.floatToIntBits(System.nanoTime() - start) >> 16);
    }
  }

  /** Waits until the JIT compiler has finished all but nothing for three seconds, which one method can take. */
  private static void awaitCompiler(long mostMillis) throws InterruptedException {
    var compiler = ManagementFactory.getCompilationMXBean();
    for (long waited = 0, quiet = 0; waited < mostMillis && quiet < 3; waited += 1000) {
      long before = compiler.getTotalCompilationTime();
      Thread.sleep(1000);
      quiet = compiler.getTotalCompilationTime() - before < 50 ? quiet + 1 : 0;
    }
  }

  private String measure(long millis) throws Exception {
    System.err.println("measuring");
    long start = System.nanoTime();
    long opsBefore = ops.sum();
    var os = (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    long cpuBefore = os.getProcessCpuTime();
    measuring = true;
    Thread.sleep(millis);
    measuring = false;
    double seconds = (System.nanoTime() - start) / 1e9;
    long done = ops.sum() - opsBefore;
    long cpu = os.getProcessCpuTime() - cpuBefore;
    System.err.println("measured");
    return String.format(Locale.ROOT,
        "{\"ops\":%d,\"ops_per_s\":%f,\"cpu_us_per_op\":%f,\"p50_ms\":%f,\"p99_ms\":%f,\"rss_mb\":%f}",
        done, done / seconds, cpu / 1e3 / Math.max(done, 1), quantile(0.5), quantile(0.99), peakRss());
  }

  private double quantile(double q) {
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

  static void fail(Throwable e) {
    e.printStackTrace();
    Runtime.getRuntime().halt(1);
  }
}
