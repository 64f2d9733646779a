import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.wal.WALEdit;

/** Holds a region's gets and puts while a file named after the region exists. */
public class Gate implements RegionCoprocessor, RegionObserver {
  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public void preGetOp(ObserverContext<RegionCoprocessorEnvironment> c, Get get, List<Cell> out)
      throws IOException {
    pass(c.getEnvironment());
  }

  @Override
  public void prePut(ObserverContext<RegionCoprocessorEnvironment> c, Put put, WALEdit edit)
      throws IOException {
    pass(c.getEnvironment());
  }

  private static void pass(RegionCoprocessorEnvironment env) throws IOException {
    Path gate =
        Path.of(env.getConfiguration().get("remora.gate.dir"), env.getRegionInfo().getEncodedName());
    try {
      while (Files.exists(gate)) {
        Thread.sleep(20);
      }
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    }
  }
}
