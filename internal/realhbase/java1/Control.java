import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HRegionInfo;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.quotas.QuotaSettingsFactory;
import org.apache.hadoop.hbase.quotas.ThrottleType;
import org.apache.hadoop.hbase.security.UserProvider;
import org.apache.hadoop.hbase.security.access.AccessControlClient;
import org.apache.hadoop.hbase.security.access.Permission;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * The commands of java/Control.java that administer a cluster, for HBase 1. Its master only
 * starts each change, so these wait until they see it.
 */
public class Control {
  private static Connection connection;
  private static Admin admin;

  public static void main(String[] unused) throws Exception {
    Configuration conf = HBaseConfiguration.create();
    conf.setInt("hbase.client.pause", 10);
    conf.setInt("hbase.client.retries.number", 60);
    UserProvider.instantiate(conf).login("hbase.client.keytab.file", "hbase.client.keytab.principal", "localhost");
    connection = ConnectionFactory.createConnection(conf);
    admin = connection.getAdmin();

    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, ISO_8859_1));
    for (String line; (line = in.readLine()) != null; ) {
      List<byte[]> words = Arrays.stream(line.split(" ", -1)).map(Bytes::fromHex).collect(Collectors.toList());
      List<byte[]> answer = new ArrayList<>(Collections.singleton(Bytes.toBytes("ok")));
      try {
        run(Bytes.toString(words.get(0)), words.get(1), words.subList(2, words.size()), answer);
      } catch (Throwable e) {
        answer = Collections.singletonList(Bytes.toBytes(e.toString()));
      }
      System.out.println(answer.stream().map(Bytes::toHex).collect(Collectors.joining(" ")));
    }
    Runtime.getRuntime().halt(0);
  }

  private static void run(String command, byte[] subject, List<byte[]> args, List<byte[]> out) throws Throwable {
    switch (command) {
      case "regions":
        regions(TableName.valueOf(subject), out);
        break;
      case "move":
        move(subject, Bytes.toString(args.get(0)));
        break;
      case "split":
        split(TableName.valueOf(subject), args.get(0));
        break;
      case "merge":
        merge(subject, args.get(0));
        break;
      case "flush":
        admin.flush(TableName.valueOf(subject));
        break;
      case "janitor":
        admin.enableCatalogJanitor(Boolean.parseBoolean(Bytes.toString(subject)));
        break;
      case "throttle":
        admin.setQuota(QuotaSettingsFactory.throttleTable(TableName.valueOf(subject), ThrottleType.READ_NUMBER,
            Long.parseLong(Bytes.toString(args.get(0))), TimeUnit.valueOf(Bytes.toString(args.get(1)))));
        break;
      case "grant":
        AccessControlClient.grant(connection, TableName.valueOf(subject), Bytes.toString(args.get(0)), null, null,
            new Permission(args.get(1)).getActions());
        break;
      default:
        throw new IllegalArgumentException("no command " + command + " on HBase 1");
    }
  }

  private static void regions(TableName table, List<byte[]> out) throws Exception {
    RegionLocator locator = connection.getRegionLocator(table);
    for (HRegionLocation at : table.equals(TableName.META_TABLE_NAME)
        ? Collections.singleton(locator.getRegionLocation(new byte[0], true)) : locator.getAllRegionLocations()) {
      HRegionInfo r = at.getRegionInfo();
      String server = at.getServerName() == null ? "" : at.getHostnamePort();
      Collections.addAll(out, r.getEncodedNameAsBytes(), r.getStartKey(), r.getEndKey(), Bytes.toBytes(server));
    }
  }

  private static void move(byte[] region, String address) throws Exception {
    ServerName to = admin.getClusterStatus().getServers().stream()
        .filter(s -> s.getHostAndPort().equals(address)).findFirst().get();
    persist(() -> {
      admin.move(region, Bytes.toBytes(to.getServerName()));
      return true;
    }, () -> to.equals(holder(region)));
  }

  private static void split(TableName table, byte[] key) throws Exception {
    RegionLocator locator = connection.getRegionLocator(table);
    persist(() -> {
      byte[] region = locator.getRegionLocation(key, true).getRegionInfo().getRegionName();
      admin.majorCompactRegion(region);
      admin.splitRegion(region, key);
      return true;
    }, () -> Arrays.equals(locator.getRegionLocation(key, true).getRegionInfo().getStartKey(), key));
  }

  private static void merge(byte[] a, byte[] b) throws Exception {
    persist(() -> {
      admin.majorCompactRegion(a);
      admin.majorCompactRegion(b);
      admin.runCatalogScan();
      admin.mergeRegions(a, b, false);
      return true;
    }, () -> holder(a) == null && holder(b) == null);
  }

  private static ServerName holder(byte[] region) throws Exception {
    for (ServerName server : admin.getClusterStatus().getServers()) {
      if (admin.getOnlineRegions(server).stream().anyMatch(r -> Arrays.equals(r.getEncodedNameAsBytes(), region))) {
        return server;
      }
    }
    return null;
  }

  /** Asks for a change each second until it has been made, and no region is in transition. */
  private static void persist(Callable<Boolean> ask, Callable<Boolean> done) throws Exception {
    Exception last = new IllegalStateException("it had no effect");
    for (int i = 0; i < 1200; i++, Thread.sleep(50)) {
      try {
        if (!admin.getClusterStatus().getRegionsInTransition().isEmpty()) {
          continue;
        } else if (done.call() && admin.getClusterStatus().getRegionsInTransition().isEmpty()) {
          return;
        } else if (i % 20 == 0) {
          ask.call();
        }
      } catch (Exception e) {
        last = e;
      }
    }
    throw last;
  }
}
