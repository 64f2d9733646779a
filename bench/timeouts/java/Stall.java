import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;

/**
 * Times how long calls take to fail, in any release of the client. The types that were renamed are
 * reached by reflection.
 *
 * <p>The input line "prepare ID OP WARM_TABLE TABLE KEY=VALUE..." connects, makes the call once on
 * WARM_TABLE, and is answered "ID ready". Then "go ID" makes it on TABLE, in a thread of its own,
 * and is answered with the ID and the milliseconds.
 */
public class Stall {
  private static final byte[] ROW = {'r'};

  public static void main(String[] unused) throws Exception {
    System.setProperty("java.version", "1.8.0_0"); // 0.96 cannot read a newer one
    List<String> ids = new ArrayList<>();
    List<CountDownLatch> starts = new ArrayList<>();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = in.readLine()) != null; ) {
      String[] words = line.split(" ");
      if (words[0].equals("go")) {
        starts.get(ids.indexOf(words[1])).countDown();
      } else {
        ids.add(words[1]);
        starts.add(prepare(words));
        System.out.println(words[1] + " ready");
      }
    }
    Runtime.getRuntime().halt(0);
  }

  private static CountDownLatch prepare(String[] words) throws Exception {
    Configuration conf = HBaseConfiguration.create();
    for (int i = 5; i < words.length; i++) {
      conf.set(words[i].split("=")[0], words[i].split("=")[1]);
    }
    Class<?> factory;
    try {
      factory = Class.forName("org.apache.hadoop.hbase.client.ConnectionFactory");
    } catch (ClassNotFoundException e) {
      factory = Class.forName("org.apache.hadoop.hbase.client.HConnectionManager");
    }
    Object connection = factory.getMethod("createConnection", Configuration.class).invoke(null, conf);
    for (int tries = 1; ; tries++) {
      try {
        call(connection, words[2], words[3]);
        break;
      } catch (Exception e) { // a cold JVM can pass a short timeout
        if (tries == 5) {
          throw e;
        }
      }
    }
    CountDownLatch go = new CountDownLatch(1);
    new Thread(() -> {
      long start = 0;
      try {
        go.await();
        start = System.nanoTime();
        call(connection, words[2], words[4]);
        System.out.println(words[1] + " succeeded");
      } catch (Exception e) {
        System.out.println(words[1] + " " + (System.nanoTime() - start) / 1_000_000);
      }
    }).start();
    return go;
  }

  private static void call(Object connection, String op, String name) throws Exception {
    Object table = invoke(connection, "getTable", TableName.valueOf(name));
    if (op.equals("get")) {
      invoke(table, "get", new Get(ROW));
    } else if (op.equals("put")) {
      invoke(table, "put", new Put(ROW).add(new KeyValue(ROW, new byte[] {'d'}, ROW, ROW)));
    } else {
      try (ResultScanner scanner = (ResultScanner) invoke(table, "getScanner", new Scan())) {
        scanner.next();
      }
    }
  }

  private static Object invoke(Object target, String name, Object argument)
      throws NoSuchMethodException, IllegalAccessException, InvocationTargetException {
    Method method = target.getClass().getMethod(name, argument.getClass());
    method.setAccessible(true);
    return method.invoke(target, argument);
  }
}
