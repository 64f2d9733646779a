import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;

/** The table's contents, as in internal/bench/data.go. */
final class Data {
  static final TableName TABLE = TableName.valueOf("remora_bench");
  static final byte[] FAMILY = {'d'};

  final int rows;
  final int valueSize;
  /** How much of its key a value holds. */
  final int keyPart;
  final byte[][] qualifiers;

  Data(int rows, int columns, int valueSize) {
    this.rows = rows;
    this.valueSize = valueSize;
    keyPart = Math.min(16, valueSize);
    qualifiers = new byte[columns][];
    for (int i = 0; i < columns; i++) {
      String name = "";
      for (int n = i, left = Math.max(columns - 1, 1); left > 0; n /= 26, left /= 26) {
        name = (char) ('a' + n % 26) + name;
      }
      qualifiers[i] = Bytes.toBytes(name);
    }
  }

  static byte[] key(long row) {
    return HexFormat.of().toHexDigits((row + 1) * 0x9E3779B97F4A7C15L).getBytes(StandardCharsets.ISO_8859_1);
  }

  byte[] padding() {
    byte[] value = new byte[valueSize];
    Arrays.fill(value, (byte) 'x');
    return value;
  }

  /** Returns the last cell of a row that is whole. */
  Cell last(Result row) {
    require(row.size() == qualifiers.length);
    Cell c = row.rawCells()[qualifiers.length - 1];
    require(c.getValueLength() == valueSize);
    require(valueSize == keyPart || c.getValueArray()[c.getValueOffset() + valueSize - 1] == 'x');
    return c;
  }

  int compare(Cell c, byte[] key) {
    return Bytes.compareTo(c.getValueArray(), c.getValueOffset(), keyPart, key, 0, keyPart);
  }

  int check(byte[] key, Result row) {
    return require(compare(last(row), key) == 0);
  }

  /** Ends the process unless a result is right, and counts it as one operation. */
  static int require(boolean right) {
    if (!right) {
      Peer.fail(new AssertionError("wrong result"));
    }
    return 1;
  }
}
