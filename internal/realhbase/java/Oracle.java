import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.ParseFilter;
import org.apache.hadoop.hbase.shaded.protobuf.ProtobufUtil;
import org.apache.hadoop.hbase.shaded.protobuf.generated.FilterProtos;
import org.apache.hadoop.hbase.util.Bytes;

/** Says what HBase's own code makes of a filter expression or a value. */
class Oracle {
  /** Answers "same" if an expression parses to the filter that a message decodes to. */
  static String compareFilter(byte[] expression, byte[] message) throws IOException {
    Filter parsed;
    try {
      parsed = new ParseFilter().parseFilterString(expression);
    } catch (RuntimeException e) {
      return "refused";
    }
    if (message.length == 0) {
      return "accepted as " + parsed;
    }
    Filter decoded = ProtobufUtil.toFilter(FilterProtos.Filter.parseFrom(message));
    boolean same = ProtobufUtil.toFilter(parsed).equals(ProtobufUtil.toFilter(decoded));
    return same ? "same" : parsed + " is not " + decoded;
  }

  /** Gives the heap and cell sizes of a put, from its columns and its four lengths. */
  static String putSizes(String shape) {
    int[] n = Arrays.stream(shape.split(" ")).mapToInt(Integer::parseInt).toArray();
    Put put = new Put(new byte[n[1]]);
    byte[] family = new byte[n[3]];
    for (int i = 0; i < n[0]; i++) {
      put.addColumn(family, new byte[n[4]], new byte[n[2] / n[0] + (i < n[2] % n[0] ? 1 : 0)]);
    }
    int wire = put.getFamilyCellMap().get(family).stream().mapToInt(c -> 4 + c.getSerializedSize()).sum();
    return put.heapSize() + " " + wire;
  }

  /** Encodes "type:text". */
  static byte[] toBytes(String value) {
    String[] parts = value.split(":", 2);
    String text = parts[1];
    return switch (parts[0]) {
      case "boolean" -> Bytes.toBytes(Boolean.parseBoolean(text));
      case "short" -> Bytes.toBytes(Short.parseShort(text));
      case "int" -> Bytes.toBytes(Integer.parseInt(text));
      case "long" -> Bytes.toBytes(Long.parseLong(text));
      case "float" -> Bytes.toBytes(Float.parseFloat(text));
      case "double" -> Bytes.toBytes(Double.parseDouble(text));
      case "decimal" -> Bytes.toBytes(new BigDecimal(text));
      case "decimal-text" -> Bytes.toBytes(new BigDecimal(text).toString());
      case "reverse-time" -> Bytes.toBytes(Long.MAX_VALUE - Long.parseLong(text));
      case "bucket-of-7" -> new byte[] {(byte) Math.abs(Arrays.hashCode(text.getBytes(StandardCharsets.ISO_8859_1)) % 7)};
      default -> throw new IllegalArgumentException("no type " + parts[0]);
    };
  }
}
