import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.quotas.QuotaSettingsFactory;
import org.apache.hadoop.hbase.quotas.ThrottleType;
import org.apache.hadoop.hbase.security.access.Permission;
import org.apache.hadoop.hbase.security.access.UserPermission;
import org.apache.hbase.thirdparty.com.google.protobuf.Descriptors.FileDescriptor;

/**
 * Runs commands from standard input through HBase's own client.
 *
 * <p>A line is a list of words in hexadecimal. Here a word is a Latin-1 string, one character to a
 * byte. The answer's first word is "ok" or the error.
 */
public class Control {
  private static Connection connection;
  private static Admin admin;

  public static void main(String[] unused) throws Exception {
    Configuration conf = HBaseConfiguration.create();
    conf.setInt("hbase.client.pause", 10);
    conf.setInt("hbase.client.retries.number", 60);
    connection = ConnectionFactory.createConnection(conf);
    admin = connection.getAdmin();

    HexFormat hex = HexFormat.of();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, ISO_8859_1));
    for (String line; (line = in.readLine()) != null; ) {
      List<String> words = Arrays.stream(line.split(" ", -1)).map(w -> text(hex.parseHex(w))).toList();
      List<String> answer = new ArrayList<>(List.of("ok"));
      try {
        run(words.get(0), words.subList(1, words.size()), answer);
      } catch (Exception e) {
        answer = List.of(e + " " + Arrays.stream(e.getStackTrace()).limit(6).toList());
      }
      System.out.println(answer.stream().map(w -> hex.formatHex(bytes(w))).collect(Collectors.joining(" ")));
    }
    Runtime.getRuntime().halt(0);
  }

  private static void run(String command, List<String> args, List<String> out) throws Exception {
    switch (command) {
      case "regions" -> regions(table(args), out);
      case "move" -> move(args.get(0), args.get(1));
      case "split" -> split(table(args), bytes(args.get(1)));
      case "merge" -> merge(bytes(args.get(0)), bytes(args.get(1)));
      case "flush" -> admin.flush(table(args));
      case "unassign" -> admin.unassign(bytes(args.get(0)));
      case "assign" -> admin.assign(bytes(args.get(0)));
      case "janitor" -> admin.catalogJanitorSwitch(Boolean.parseBoolean(args.get(0)));
      case "gate" -> admin.modifyTable(
          TableDescriptorBuilder.newBuilder(admin.getDescriptor(table(args))).setCoprocessor("Gate").build());
      case "same-filters" -> {
        for (int i = 0; i < args.size(); i += 2) {
          out.add(Oracle.compareFilter(bytes(args.get(i)), bytes(args.get(i + 1))));
        }
      }
      case "bytes" -> args.forEach(value -> out.add(text(Oracle.toBytes(value))));
      case "throttle" -> admin.setQuota(QuotaSettingsFactory.throttleTable(
          table(args), ThrottleType.READ_NUMBER, Long.parseLong(args.get(1)), TimeUnit.valueOf(args.get(2))));
      case "put-sizes" -> args.forEach(shape -> out.add(Oracle.putSizes(shape)));
      case "round" -> out.addAll(Round.run(args.get(0), args.get(1), args.get(2)));
      case "put" -> put(table(args), args.subList(1, args.size()));
      case "scan" -> scan(table(args), out);
      case "grant" -> grant(table(args), args.get(1), args.get(2));
      case "descriptors" -> descriptors(args, out);
      default -> throw new IllegalArgumentException("no command " + command);
    }
  }

  /** Answers encoded name, start, end and server for each region. */
  private static void regions(TableName table, List<String> out) throws Exception {
    for (HRegionLocation at : connection.getRegionLocator(table).getAllRegionLocations()) {
      RegionInfo r = at.getRegion();
      String server = at.getServerName() == null ? "" : at.getServerName().getAddress().toString();
      out.addAll(List.of(r.getEncodedName(), text(r.getStartKey()), text(r.getEndKey()), server));
    }
  }

  private static void move(String region, String address) throws Exception {
    persist(() -> {
      ServerName to = admin.getRegionServers().stream()
          .filter(s -> s.getAddress().toString().equals(address)).findFirst().orElseThrow();
      admin.move(bytes(region), to);
      return admin.getRegions(to).stream().anyMatch(r -> r.getEncodedName().equals(region));
    });
  }

  private static void split(TableName table, byte[] key) throws Exception {
    persist(() -> {
      RegionInfo r = connection.getRegionLocator(table).getRegionLocation(key, true).getRegion();
      if (!Arrays.equals(r.getStartKey(), key)) {
        dropReferences(r.getEncodedNameAsBytes());
        admin.splitRegionAsync(r.getRegionName(), key).get();
      }
      return admin.getRegions(table).stream().anyMatch(d -> Arrays.equals(d.getStartKey(), key));
    });
  }

  private static void merge(byte[] a, byte[] b) throws Exception {
    persist(() -> {
      dropReferences(a);
      dropReferences(b);
      admin.runCatalogJanitor();
      admin.mergeRegionsAsync(new byte[][] {a, b}, false).get();
      return true;
    });
  }

  /** A region that still refers to its parent's files can neither split nor merge. */
  private static void dropReferences(byte[] region) throws Exception {
    admin.majorCompactRegion(region);
  }

  /** Waits first for the table of ACLs, which the master makes once it is up. */
  private static void grant(TableName table, String user, String rights) throws Exception {
    persist(() -> {
      admin.grant(new UserPermission(user, Permission.newBuilder(table).withActionCodes(bytes(rights)).build()), false);
      return true;
    });
  }

  /** Repeats a step that the master refuses while earlier changes are settling. */
  private static void persist(Callable<Boolean> step) throws Exception {
    Exception last = new IllegalStateException("it had no effect");
    for (long end = System.nanoTime() + 60_000_000_000L; System.nanoTime() < end; Thread.sleep(200)) {
      try {
        if (step.call()) {
          return;
        }
      } catch (Exception e) {
        last = e;
      }
    }
    throw last;
  }

  /** Takes row, family, qualifier and value for each cell. */
  private static void put(TableName name, List<String> cells) throws Exception {
    List<Put> puts = new ArrayList<>();
    for (int i = 0; i < cells.size(); i += 4) {
      puts.add(new Put(bytes(cells.get(i)))
          .addColumn(bytes(cells.get(i + 1)), bytes(cells.get(i + 2)), bytes(cells.get(i + 3))));
    }
    try (Table table = connection.getTable(name)) {
      table.put(puts);
    }
  }

  /** Answers row, family, qualifier, value and timestamp for each cell. */
  private static void scan(TableName name, List<String> out) throws Exception {
    try (Table table = connection.getTable(name); ResultScanner rows = table.getScanner(new Scan())) {
      for (Result row : rows) {
        for (Cell c : row.rawCells()) {
          out.addAll(List.of(text(CellUtil.cloneRow(c)), text(CellUtil.cloneFamily(c)),
              text(CellUtil.cloneQualifier(c)), text(CellUtil.cloneValue(c)), "" + c.getTimestamp()));
        }
      }
    }
  }

  /** Answers the FileDescriptorProto of each named class of generated messages. */
  private static void descriptors(List<String> classes, List<String> out) throws Exception {
    for (String name : classes) {
      Class<?> c = Class.forName("org.apache.hadoop.hbase.shaded.protobuf.generated." + name);
      out.add(text(((FileDescriptor) c.getMethod("getDescriptor").invoke(null)).toProto().toByteArray()));
    }
  }

  private static TableName table(List<String> args) {
    return TableName.valueOf(bytes(args.get(0)));
  }

  private static byte[] bytes(String word) {
    return word.getBytes(ISO_8859_1);
  }

  private static String text(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }
}
