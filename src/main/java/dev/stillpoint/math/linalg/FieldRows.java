package dev.stillpoint.math.linalg;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rows stored field by field. A field is a range of columns in which no row has two entries, as the
 * features of a table's column are. A product then has no row ends to find, and no step waits for
 * the one before.
 */
public final class FieldRows implements Tile {
  /** Fields pay if the rows have an entry in this share of them. */
  private static final double FILLED = 0.6;

  private final Field[] fields;

  /** Copies blocks, given the first column of each field and then the width. */
  public FieldRows(List<SparseRows> blocks, int[] starts) {
    int rows = blocks.stream().mapToInt(SparseRows::count).sum();
    fields = new Field[starts.length - 1];
    Arrays.setAll(fields, f -> new Field(starts[f], starts[f + 1], rows));
    int number = 0;
    for (SparseRows block : blocks) {
      for (int row = 0; row < block.count(); row++) {
        place(block, row, number++);
      }
    }
  }

  /** The starts of the fewest fields that the rows have; empty if those would not pay. */
  public static int[] starts(List<SparseRows> blocks, int width) {
    // By column, how far below the width the nearest column is that follows it in some row.
    int[] next = new int[width];
    int[] starts = {};
    double rows = 0;
    double entries = 0;
    for (int b = 0; b < blocks.size(); b++) {
      for (int row = 0; row < blocks.get(b).count(); row++) {
        noteNeighbours(blocks.get(b), row, next);
      }
      rows += blocks.get(b).count();
      entries += (double) blocks.get(b).entries();
      // Text and hashed rows show in their first block that they have none.
      if (b == 0 || b == blocks.size() - 1) {
        starts = cut(next);
        if (entries < FILLED * rows * (starts.length - 1)) {
          return new int[0];
        }
      }
    }
    return starts;
  }

  private static void noteNeighbours(SparseRows block, int row, int[] next) {
    int[] column = block.column;
    for (int e = block.start[row] + 1; e < block.start[row + 1]; e++) {
      next[column[e - 1]] = Math.max(next[column[e - 1]], next.length - column[e]);
    }
  }

  /** Each field ends as late as it can. */
  private static int[] cut(int[] next) {
    IntStream.Builder starts = IntStream.builder();
    for (int j = 0, end = 0; j < next.length; j++) {
      if (j == end) {
        starts.add(j);
        end = next.length;
      }
      end = Math.min(end, next.length - next[j]);
    }
    return starts.add(next.length).build().toArray();
  }

  private void place(SparseRows block, int row, int number) {
    int valued = block.valuedEnd(row);
    int shift = block.shift(row);
    for (int e = block.start[row], f = 0; e < block.start[row + 1]; e++, f++) {
      while (block.column[e] >= fields[f].end) {
        f++;
      }
      fields[f].set(number, block.column[e], e < valued ? block.value[e + shift] : 1);
    }
  }

  @Override
  public void addMargins(double[] weights, boolean squared, double[] out) {
    for (Field field : fields) {
      if (field.isNumber()) {
        field.addMultiple(weights[field.first], squared, out);
      } else {
        field.gather(weights, squared, out);
      }
    }
  }

  @Override
  public void addRows(double[] factors, boolean squared, double[] sum) {
    for (Field field : fields) {
      if (field.isNumber()) {
        sum[field.first] = field.addProduct(factors, squared, sum[field.first], true);
      } else {
        field.scatter(factors, squared, sum);
      }
    }
  }

  private static final class Field {
    private final int first;
    private final int end;
    private final int rows;

    /** By row, in the narrower type that fits, 1 + the entry's place in the field; 0 for none. */
    private final char[] narrow;

    private final int @Nullable [] wide;

    /** Empty if all are 1. A field of one column has only these. */
    private double[] values;

    Field(int first, int end, int rows) {
      this.first = first;
      this.end = end;
      this.rows = rows;
      wide = end - first > Character.MAX_VALUE ? new int[rows] : null;
      narrow = new char[wide != null || isNumber() ? 0 : rows];
      values = new double[isNumber() ? rows : 0];
    }

    boolean isNumber() {
      return end - first == 1;
    }

    void set(int row, int column, double value) {
      if (wide != null) {
        wide[row] = column - first + 1;
      } else if (!isNumber()) {
        narrow[row] = (char) (column - first + 1);
      }
      if (value != 1 && values.length == 0) {
        values = new double[rows];
        Arrays.fill(values, 1);
      }
      if (values.length > 0) {
        values[row] = value;
      }
    }

    private double value(int row, boolean squared) {
      return squared ? values[row] * values[row] : values[row];
    }

    /** A row that lacks the entry gets nothing, even of an infinite weight. */
    void addMultiple(double weight, boolean squared, double[] out) {
      boolean finite = Double.isFinite(weight);
      for (int row = 0; row < rows; row++) {
        if (finite || values[row] != 0) {
          out[row] += value(row, squared) * weight;
        }
      }
    }

    double addProduct(double[] factors, boolean squared, double start, boolean finite) {
      double sum = start;
      for (int row = 0; row < rows; row++) {
        if (finite || values[row] != 0) {
          sum += factors[row] * value(row, squared);
        }
      }
      return finite && Double.isNaN(sum) ? addProduct(factors, squared, start, false) : sum;
    }

    private int place(int row) {
      return wide == null ? narrow[row] : wide[row];
    }

    void gather(double[] weights, boolean squared, double[] out) {
      if (values.length > 0) {
        for (int row = 0; row < rows; row++) {
          if (place(row) > 0) {
            out[row] += value(row, squared) * weights[first - 1 + place(row)];
          }
        }
      } else if (wide == null) {
        gatherOnes(narrow, first - 1, weights, out);
      } else {
        gatherOnes(wide, first - 1, weights, out);
      }
    }

    void scatter(double[] factors, boolean squared, double[] sum) {
      if (values.length > 0) {
        for (int row = 0; row < rows; row++) {
          if (place(row) > 0) {
            sum[first - 1 + place(row)] += factors[row] * value(row, squared);
          }
        }
      } else if (wide == null) {
        scatterOnes(narrow, first - 1, factors, sum);
      } else {
        scatterOnes(wide, first - 1, factors, sum);
      }
    }
  }

  // Each type has its own loop. One loop for all kinds of field takes a third longer or more.

  private static void gatherOnes(char[] places, int before, double[] weights, double[] out) {
    for (int row = 0; row < places.length; row++) {
      if (places[row] > 0) {
        out[row] += weights[before + places[row]];
      }
    }
  }

  private static void gatherOnes(int[] places, int before, double[] weights, double[] out) {
    for (int row = 0; row < places.length; row++) {
      if (places[row] > 0) {
        out[row] += weights[before + places[row]];
      }
    }
  }

  private static void scatterOnes(char[] places, int before, double[] factors, double[] sum) {
    for (int row = 0; row < places.length; row++) {
      if (places[row] > 0) {
        sum[before + places[row]] += factors[row];
      }
    }
  }

  private static void scatterOnes(int[] places, int before, double[] factors, double[] sum) {
    for (int row = 0; row < places.length; row++) {
      if (places[row] > 0) {
        sum[before + places[row]] += factors[row];
      }
    }
  }
}
