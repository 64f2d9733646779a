import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;

/**
 * Caches a table's regions on a new connection, as many times as asked. It prints the regions, and the
 * nanoseconds that the last time took.
 */
public class Locate {
  public static void main(String[] args) throws Exception {
    String result = "";
    for (int i = Integer.parseInt(args[1]); i > 0; i--) {
      try (Connection connection = ConnectionFactory.createConnection(HBaseConfiguration.create())) {
        connection.getRegionLocator(TableName.META_TABLE_NAME).getRegionLocation(new byte[0]);
        long start = System.nanoTime();
        int regions = connection.getRegionLocator(TableName.valueOf(args[0])).getAllRegionLocations().size();
        result = regions + " " + (System.nanoTime() - start);
      }
    }
    System.out.println(result);
  }
}
