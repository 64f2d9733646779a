import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;

/** One caller of a workload of internal/bench/workloads.go. A call returns its operations. */
final class Caller {
  private enum Op { GET, PUT, MGET, LOAD, SCAN, INCREMENT, CAS, READ_THEN_WRITE }

  private static final double ZIPF_SKEW = 0.99;
  private static final int COUNTERS = 256;

  private final String workload;
  private final Data data;
  final LongAdder ops;
  private final double zipfRange;
  private final byte[] value;
  private final long own = ThreadLocalRandom.current().nextLong(1L << 31, 1L << 62);
  private int inserted;
  private int increments;

  // What the next call is for. A limit of zero is a full scan.
  private byte[] key;
  private int limit;

  Caller(String workload, Data data, LongAdder ops) {
    this.workload = workload;
    this.data = data;
    this.ops = ops;
    zipfRange = Math.pow(data.rows + 1, 1 - ZIPF_SKEW) - 1;
    value = data.padding();
  }

  private Op next() {
    int percent = ThreadLocalRandom.current().nextInt(100);
    return switch (workload) {
      case "get", "get-beside-scan" -> on(Op.GET, uniform());
      case "put" -> on(Op.PUT, uniform());
      case "mixed" -> on(percent < 50 ? Op.GET : Op.PUT, uniform());
      case "mget" -> Op.MGET;
      case "load" -> Op.LOAD;
      case "scan" -> Op.SCAN;
      case "short-scan" -> scan(uniform(), 50);
      case "increment" -> on(Op.INCREMENT, own + increments % COUNTERS);
      case "cas" -> on(Op.CAS, uniform());
      case "ycsb-a" -> on(percent < 50 ? Op.GET : Op.PUT, zipfian());
      case "ycsb-b" -> on(percent < 95 ? Op.GET : Op.PUT, zipfian());
      case "ycsb-c" -> on(Op.GET, zipfian());
      case "ycsb-d" -> percent < 95 ? on(Op.GET, latest()) : on(Op.PUT, own + ++inserted);
      case "ycsb-e" -> percent < 95 ? scan(zipfian(), ThreadLocalRandom.current().nextInt(1, 101)) : on(Op.PUT, own + ++inserted);
      case "ycsb-f" -> on(percent < 50 ? Op.GET : Op.READ_THEN_WRITE, zipfian());
      default -> throw new IllegalArgumentException(workload);
    };
  }

  private Op on(Op op, long row) {
    key = Data.key(row);
    return op;
  }

  private Op scan(long row, int rows) {
    limit = rows;
    return on(Op.SCAN, row);
  }

  private int uniform() {
    return ThreadLocalRandom.current().nextInt(data.rows);
  }

  private int zipfian() {
    return Math.min((int) Math.pow(zipfRange * ThreadLocalRandom.current().nextDouble() + 1, 1 / (1 - ZIPF_SKEW)) - 1, data.rows - 1);
  }

  private long latest() {
    int age = zipfian();
    return age < inserted ? own + inserted - age : data.rows - 1 - (age - inserted);
  }

  /** A mutator, unless it is null, takes the batches. */
  int call(Table table, BufferedMutator mutator) throws IOException {
    switch (next()) {
      case GET:
        return data.check(key, table.get(new Get(key)));
      case READ_THEN_WRITE:
        data.check(key, table.get(new Get(key)));
        table.put(put(key));
        return 1;
      case PUT:
        table.put(put(key));
        return 1;
      case INCREMENT:
        return counted(table.incrementColumnValue(key, Data.FAMILY, data.qualifiers[0], 1));
      case CAS:
        return Data.require(table.checkAndMutate(cas()).isSuccess());
      case MGET:
        List<Get> gets = gets();
        return check(gets, Arrays.asList(table.get(gets)));
      case LOAD:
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

  CompletableFuture<Integer> call(AsyncTable<AdvancedScanResultConsumer> table) {
    switch (next()) {
      case GET:
        return table.get(new Get(key)).thenApply(row -> data.check(key, row));
      case READ_THEN_WRITE:
        return table.get(new Get(key)).thenApply(row -> data.check(key, row)).thenCompose(one -> table.put(put(key))).thenApply(done -> 1);
      case PUT:
        return table.put(put(key)).thenApply(done -> 1);
      case INCREMENT:
        return table.incrementColumnValue(key, Data.FAMILY, data.qualifiers[0], 1).thenApply(this::counted);
      case CAS:
        return table.checkAndMutate(cas()).thenApply(result -> Data.require(result.isSuccess()));
      case MGET:
        List<Get> gets = gets();
        return table.getAll(gets).thenApply(rows -> check(gets, rows));
      case LOAD:
        List<Put> puts = puts();
        return table.putAll(puts).thenApply(done -> puts.size());
      default:
        ScanCheck scan = new ScanCheck();
        table.scan(scan.scan, scan);
        return scan.done.thenApply(done -> scan.finish());
    }
  }

  private int counted(long total) {
    return Data.require(total == 1 + increments++ / COUNTERS);
  }

  private Put put(byte[] row) {
    System.arraycopy(row, 0, value, 0, data.keyPart);
    Put put = new Put(row, true);
    for (byte[] qualifier : data.qualifiers) {
      put.addColumn(Data.FAMILY, qualifier, value); // which copies it
    }
    return put;
  }

  private CheckAndMutate cas() {
    Put put = put(key);
    return CheckAndMutate.newBuilder(key).ifEquals(Data.FAMILY, data.qualifiers[0], value).build(put);
  }

  private List<Put> puts() {
    List<Put> puts = new ArrayList<>(1000);
    while (puts.size() < 1000) {
      puts.add(put(Data.key(uniform())));
    }
    return puts;
  }

  private List<Get> gets() {
    List<Get> gets = new ArrayList<>(100);
    while (gets.size() < 100) {
      gets.add(new Get(Data.key(uniform())));
    }
    return gets;
  }

  private int check(List<Get> gets, List<Result> rows) {
    for (int i = 0; i < gets.size(); i++) {
      data.check(gets.get(i).getRow(), rows.get(i));
    }
    return gets.size();
  }

  /** A full or a short scan, and the check of its rows. A full one counts them as they come. */
  private class ScanCheck implements AdvancedScanResultConsumer {
    final boolean full = limit == 0;
    final Scan scan = full ? new Scan() : new Scan().withStartRow(key).setLimit(limit).setReadType(Scan.ReadType.PREAD);
    final CompletableFuture<Void> done = new CompletableFuture<>();
    final byte[] previous = new byte[data.keyPart];
    final int stride = Math.max(1, 2 * Integer.highestOneBit(data.rows >> 12));
    int seen;

    void visit(Result row) {
      Cell c = data.last(row);
      Data.require(seen == 0 && !full ? data.compare(c, key) == 0 : data.compare(c, previous) > 0);
      System.arraycopy(c.getValueArray(), c.getValueOffset(), previous, 0, previous.length);
      if ((++seen & (stride - 1)) == 0 && full) {
        ops.add(stride);
      }
    }

    int finish() {
      Data.require(full ? seen == data.rows : seen == limit || seen > 0 && key[0] == 'f');
      return full ? seen % stride : 1;
    }

    @Override
    public void onNext(Result[] results, ScanController controller) {
      Arrays.asList(results).forEach(this::visit);
    }

    @Override
    public void onError(Throwable e) {
      Peer.fail(e);
    }

    @Override
    public void onComplete() {
      done.complete(null);
    }
  }
}
