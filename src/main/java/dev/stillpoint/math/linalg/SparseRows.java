package dev.stillpoint.math.linalg;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** The products of {@link CompressedRows}. */
public final class SparseRows extends CompressedRows implements Rows {
  private static final long serialVersionUID = 1L;

  /**
   * Wraps the arrays without copying. Columns ascend within a row, and no value is zero.
   *
   * @param value the entries, or null if all are 1
   */
  public SparseRows(int[] start, int[] column, double @Nullable [] value) {
    this(start, column, value == null ? null : start, value == null ? new double[0] : value);
  }

  private SparseRows(int[] start, int[] column, int @Nullable [] valueStart, double[] value) {
    super(start, column, valueStart, value);
  }

  /** Takes over the starts and columns, and copies the values that it needs. */
  public static SparseRows packed(int[] start, int[] column, double[] values) {
    int rows = start.length - 1;
    int[] kept = new int[start.length];
    for (int row = 0; row < rows; row++) {
      int end = start[row + 1];
      while (end > start[row] && values[end - 1] == 1) {
        end--;
      }
      kept[row + 1] = kept[row] + end - start[row];
    }
    if (kept[rows] == 0 || kept[rows] > 0.75 * start[rows]) {
      return new SparseRows(
          start, column, kept[rows] == 0 ? null : Arrays.copyOf(values, start[rows]));
    }
    double[] value = new double[kept[rows]];
    for (int row = 0; row < rows; row++) {
      System.arraycopy(values, start[row], value, kept[row], kept[row + 1] - kept[row]);
    }
    return new SparseRows(start, column, kept, value);
  }

  /** A copy of any rows, with column j as column {@code to[j]}, which must ascend. */
  public static SparseRows renumbered(Rows rows, int[] to) {
    int[] start = new int[rows.count() + 1];
    int[] column = new int[Math.toIntExact(rows.entries())];
    double[] value = new double[column.length];
    for (int row = 0; row < rows.count(); row++) {
      int next = row + 1;
      start[next] = start[row];
      rows.forEach(
          row,
          (j, entry) -> {
            column[start[next]] = to[j];
            value[start[next]++] = entry;
          });
    }
    return new SparseRows(start, column, value);
  }

  /** The same values in other columns, which must keep their order. */
  public SparseRows moved(IntUnaryOperator to) {
    int[] columns = new int[column.length];
    Arrays.setAll(columns, e -> to.applyAsInt(column[e]));
    return new SparseRows(start, columns, valueStart, value);
  }

  @Override
  public boolean allOnes() {
    return valueStart == null;
  }

  @Override
  public int count() {
    return start.length - 1;
  }

  @Override
  public long entries() {
    return start[count()];
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public long bytes() {
    return (valueStart == null || valueStart == start ? 4L : 8L) * start.length
        + 4L * column.length
        + 8L * value.length;
  }

  @Override
  public void margins(int[] rows, int count, double[] weights, int k, double[] out) {
    if (k == 1) {
      for (int i = 0; i < count; i++) {
        out[i] = dot(rows[i], weights, false);
      }
      return;
    }
    int done = Vectors.SIMD ? SimdProducts.margins(this, rows, count, weights, k, out) : 0;
    for (int i = 0; done < k && i < count; i++) {
      Arrays.fill(out, i * k + done, (i + 1) * k, 0);
      int valued = valuedEnd(rows[i]);
      int shift = shift(rows[i]);
      for (int e = start[rows[i]]; e < start[rows[i] + 1]; e++) {
        double entry = e < valued ? value[e + shift] : 1;
        Vectors.axpy(entry, weights, column[e] * k + done, out, i * k + done, k - done);
      }
    }
  }

  private double dot(int row, double[] weights, boolean squared) {
    double sum = 0;
    int valued = valuedEnd(row);
    for (int e = start[row], shift = shift(row); e < valued; e++) {
      double entry = value[e + shift];
      sum += (squared ? entry * entry : entry) * weights[column[e]];
    }
    for (int e = valued, end = start[row + 1]; e < end; e++) {
      sum += weights[column[e]];
    }
    return sum;
  }

  @Override
  public void addRows(int[] rows, int count, double[] factors, int k, double[] sum) {
    add(rows, count, factors, k, false, sum);
  }

  @Override
  public void addSquares(int[] rows, int count, double[] factors, int k, double[] sum) {
    add(rows, count, factors, k, true, sum);
  }

  private void add(int[] rows, int count, double[] factors, int k, boolean squared, double[] sum) {
    if (k == 1) {
      for (int i = 0; i < count; i++) {
        add(rows[i], factors[i], squared, sum);
      }
      return;
    }
    int done = Vectors.SIMD ? SimdProducts.addRows(this, rows, count, factors, k, squared, sum) : 0;
    for (int i = 0; done < k && i < count; i++) {
      int valued = valuedEnd(rows[i]);
      int shift = shift(rows[i]);
      for (int e = start[rows[i]]; e < start[rows[i] + 1]; e++) {
        double entry = e < valued ? value[e + shift] : 1;
        Vectors.axpy(
            squared ? entry * entry : entry,
            factors,
            i * k + done,
            sum,
            column[e] * k + done,
            k - done);
      }
    }
  }

  private void add(int row, double factor, boolean squared, double[] sum) {
    int valued = valuedEnd(row);
    for (int e = start[row], shift = shift(row); e < valued; e++) {
      double entry = value[e + shift];
      sum[column[e]] += factor * (squared ? entry * entry : entry);
    }
    for (int e = valued, end = start[row + 1]; e < end; e++) {
      sum[column[e]] += factor;
    }
  }

  @Override
  public void countColumns(int[] rows, int count, double[] counts) {
    for (int i = 0; i < count; i++) {
      int to = start[rows[i] + 1];
      for (int e = start[rows[i]]; e < to; e++) {
        counts[column[e]]++;
      }
    }
  }

  @Override
  public double squaredNorm(int row) {
    // The last ones are counted, stored or not, so that the bits do not depend on the storage.
    int from = start[row] + shift(row);
    int valued = valuedEnd(row) - start[row];
    while (valued > 0 && value[from + valued - 1] == 1) {
      valued--;
    }
    return Vectors.dot(value, from, value, from, valued) + (start[row + 1] - start[row] - valued);
  }

  @Override
  public void squaredNorms(int[] rows, int count, double[] weights, double[] out) {
    for (int i = 0; i < count; i++) {
      out[i] = dot(rows[i], weights, true);
    }
  }

  @Override
  public void forEach(int row, EntryConsumer consumer) {
    int valued = valuedEnd(row);
    for (int e = start[row], shift = shift(row); e < start[row + 1]; e++) {
      consumer.accept(column[e], e < valued ? value[e + shift] : 1);
    }
  }

  @Override
  public Rows map(EntryFunction function) {
    double[] mapped = allValues();
    Arrays.setAll(mapped, e -> function.apply(column[e], mapped[e]));
    return new SparseRows(start, column, mapped);
  }

  @Override
  public Rows select(int[] numbers) {
    int[] starts = new int[start.length];
    int[] valueStarts = new int[start.length];
    int[] columns = new int[start[count()]];
    double[] values = new double[value.length];
    for (int row = 0; row < count(); row++) {
      int valued = valuedEnd(row);
      int at = select(start[row], valued, numbers, starts[row], columns);
      starts[row + 1] = select(valued, start[row + 1], numbers, at, columns);
      at = valueStarts[row];
      for (int e = start[row], shift = shift(row); e < valued; e++) {
        values[at] = value[e + shift];
        at += ~numbers[column[e]] >>> 31;
      }
      valueStarts[row + 1] = at;
    }
    return new SparseRows(
        starts,
        Arrays.copyOf(columns, starts[count()]),
        allOnes() ? null : valueStarts,
        Arrays.copyOf(values, valueStarts[count()]));
  }

  /** Writes the new numbers of some entries' columns from a place on, and gives the next place. */
  private int select(int from, int to, int[] numbers, int first, int[] columns) {
    int at = first;
    for (int e = from; e < to; e++) {
      columns[at] = numbers[column[e]];
      // Without a branch, which would be mispredicted.
      at += ~numbers[column[e]] >>> 31;
    }
    return at;
  }
}
