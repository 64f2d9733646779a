import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Executors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * The service of internal/bench.Serve, on HBase's Java client. Its arguments are sync or async, and
 * ZooKeeper's address. The first has 200 threads, as Tomcat does.
 */
public class Service {
  private static final TableName TABLE = TableName.valueOf("remora_bench");
  private static final int ROWS = 10;

  public static void main(String[] args) throws Exception {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    System.setProperty("sun.net.httpserver.maxIdleConnections", "20000");
    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.zookeeper.quorum", args[1]);
    conf.setInt("hbase.client.operation.timeout", 10_000);
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 4096);
    if (args[0].equals("sync")) {
      Connection connection = ConnectionFactory.createConnection(conf);
      server.setExecutor(Executors.newFixedThreadPool(200));
      server.createContext("/", exchange -> answer(exchange, call(connection, exchange)));
    } else {
      var table = ConnectionFactory.createAsyncConnection(conf).get().getTable(TABLE);
      server.createContext("/get", exchange -> table.get(new Get(key(exchange)))
          .whenComplete((row, e) -> answer(exchange, e == null && !row.isEmpty())));
      server.createContext("/scan", exchange -> table.scanAll(scan(exchange))
          .whenComplete((rows, e) -> answer(exchange, e == null && rows.size() == ROWS)));
    }
    server.start();
    System.out.println("127.0.0.1:" + server.getAddress().getPort());
  }

  private static boolean call(Connection connection, HttpExchange exchange) {
    try (Table table = connection.getTable(TABLE)) {
      if (exchange.getRequestURI().getPath().startsWith("/get")) {
        return !table.get(new Get(key(exchange))).isEmpty();
      }
      try (ResultScanner scanner = table.getScanner(scan(exchange))) {
        return scanner.next(ROWS).length == ROWS;
      }
    } catch (IOException e) {
      return false;
    }
  }

  private static byte[] key(HttpExchange exchange) {
    return Bytes.toBytes(exchange.getRequestURI().getPath().split("/")[2]);
  }

  private static Scan scan(HttpExchange exchange) {
    return new Scan().withStartRow(key(exchange)).setLimit(ROWS);
  }

  private static void answer(HttpExchange exchange, boolean ok) {
    try (exchange) {
      exchange.sendResponseHeaders(ok ? 200 : 503, -1);
    } catch (IOException e) {
      // The caller has gone.
    }
  }
}
