package dev.stillpoint.model.features;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.model.features.ColumnMapping.Encoding;
import dev.stillpoint.model.features.ColumnMapping.Positions;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes the features of a table's rows, one row at a time. Training and every way of scoring go
 * through here. Columns go by their place in the mapping.
 */
public final class RowFeatures {
  /** Receives a row's entries, in any order. Those of one feature add up. */
  @FunctionalInterface
  public interface Sink {
    void add(int feature, double value);

    /** The hashed entries that follow are of this column, or past the columns, of this cross. */
    default void owner(int place) {}

    /** An entry whose feature is the hash of a name. */
    default void addHashed(int feature, double value, Supplier<String> name) {
      add(feature, value);
    }

    /** The row has a pair that this cross has no feature for. */
    default void unseenPair(int cross, long pair) {}
  }

  /** What a crossed column has in the open row: one entry, or one for each text of a list. */
  private static final class Entries {
    private long[] keys = new long[1];
    private @Nullable Object[] cells = new Object[1];
    private double[] values = new double[1];
    private int count;
  }

  private final FeatureIndex index;
  private final List<ColumnMapping> columns;
  private final List<Cross> crosses;
  private final Sink sink;
  private final @Nullable Entries[] crossed;

  public RowFeatures(FeatureIndex index, Sink sink) {
    this.index = index;
    this.sink = sink;
    columns = index.mapping().columns();
    crosses = index.mapping().crosses();
    crossed = new Entries[columns.size()];
    for (Cross cross : crosses) {
      crossed[cross.first()] = new Entries();
      crossed[cross.second()] = new Entries();
    }
  }

  /** Takes the number of a column that {@link ColumnMapping#readsNumbers}, or NaN for a gap. */
  public void number(int c, double number) {
    ColumnMapping column = columns.get(c);
    if (column.gapless() && Double.isNaN(number)) {
      // The mean of the ranges, where zero would be the reference. Under L2, zero is that mean.
      for (int bin = 0; column.reference() != null && bin < column.keys(); bin++) {
        add(c, bin, 1.0 / column.keys(), null);
      }
    } else if (column.encoding() == Encoding.BINS) {
      add(c, index.encoder(c).bin(number), 1, null);
    } else if (Double.isNaN(number)) {
      add(c, 0, column.fill(), null);
    } else {
      add(c, 0, column.encoding() == Encoding.LOG ? ColumnMapping.signedLog(number) : number, null);
    }
  }

  /**
   * Takes the key of a text, from the column's encoder. One that is unseen scores as zero.
   *
   * @param cell the text; it may be null if the sink asks for no names
   */
  public void text(int c, long key, @Nullable Object cell) {
    if (key != ColumnEncoder.UNSEEN) {
      add(c, key, 1, cell);
    }
  }

  /**
   * Takes an array, or the entries of a sparse vector, and returns how many gaps it filled.
   *
   * @param values with NaN for a gap; none if the whole array is one
   */
  public int positions(int c, int length, int @Nullable [] indices, double[] values) {
    String name = columns.get(c).name();
    Positions positions = Objects.requireNonNull(columns.get(c).positions());
    boolean absent = length == 0;
    if (!absent && length != positions.count()) {
      throw new InputException(
          "column %s has %s numbers, not %s. Give every row as many, or if they are codes, train with %s."
              .formatted(Cells.quote(name), length, positions.count(), Setting.CATEGORICAL));
    }
    int gaps = 0;
    for (int e = 0; e < (absent ? positions.count() : values.length); e++) {
      int position = indices == null || absent ? e : indices[e];
      double value = absent ? Double.NaN : values[e];
      if (Double.isNaN(value) && !positions.means().isEmpty()) {
        value = positions.means().get(position);
        gaps++;
      } else if (!Double.isFinite(value)) {
        throw new InputException(
            "column %s has %s at position %s. Fill it in, or filter the row out."
                .formatted(Cells.quote(name), absent ? "no value" : value, position));
      }
      sink.add(index.feature(c, position), value);
    }
    return gaps;
  }

  private void add(int c, long key, double value, @Nullable Object cell) {
    ColumnMapping column = columns.get(c);
    if (!column.crossedOnly() && column.encoding() == Encoding.HASHED) {
      sink.owner(c);
      sink.addHashed(index.feature(c, key), value, () -> nameOf(c, key, cell));
    } else if (!column.crossedOnly() && !column.isReference(key)) {
      sink.add(index.feature(c, key), value);
    }
    Entries entries = crossed[c];
    if (entries != null) {
      if (entries.count == entries.keys.length) {
        entries.keys = Arrays.copyOf(entries.keys, 2 * entries.count);
        entries.cells = Arrays.copyOf(entries.cells, 2 * entries.count);
        entries.values = Arrays.copyOf(entries.values, 2 * entries.count);
      }
      entries.keys[entries.count] = key;
      entries.values[entries.count] = value;
      entries.cells[entries.count++] = cell;
    }
  }

  /** Adds the crosses, once every column has been given. */
  public void endRow() {
    try {
      for (int x = 0; x < crosses.size(); x++) {
        sink.owner(columns.size() + x);
        addCross(x, crosses.get(x));
      }
    } finally {
      for (Cross cross : crosses) {
        entries(cross.first()).count = 0;
        entries(cross.second()).count = 0;
      }
    }
  }

  private void addCross(int x, Cross cross) {
    Entries first = entries(cross.first());
    Entries second = entries(cross.second());
    for (int i = 0; i < first.count; i++) {
      for (int j = 0; j < second.count; j++) {
        double product = first.values[i] * second.values[j];
        if (Double.isInfinite(product)) {
          throw new InputException(
              "the product of columns %s and %s is too large for a number. Scale them down."
                  .formatted(
                      Cells.quote(columns.get(cross.first()).name()),
                      Cells.quote(columns.get(cross.second()).name())));
        }
        long one = first.keys[i];
        long other = second.keys[j];
        if (cross.hashed()) {
          Object oneCell = first.cells[i];
          Object otherCell = second.cells[j];
          sink.addHashed(
              index.bucketOfPair(cross, one, other),
              product,
              () ->
                  nameOf(cross.first(), one, oneCell)
                      + ":"
                      + nameOf(cross.second(), other, otherCell));
        } else {
          addPair(x, one * columns.get(cross.second()).keys() + other, product);
        }
      }
    }
  }

  private void addPair(int x, long pair, double product) {
    int feature = index.featureOfPair(x, pair);
    if (feature >= 0) {
      sink.add(feature, product);
    } else if (!columns
        .get(crosses.get(x).first())
        .implies(columns.get(crosses.get(x).second()), pair)) {
      sink.unseenPair(x, pair);
    }
  }

  private Entries entries(int c) {
    return Objects.requireNonNull(crossed[c]);
  }

  private String nameOf(int c, long key, @Nullable Object cell) {
    return columns.get(c).encoding() == Encoding.HASHED
        ? index.encoder(c).nameOf(cell)
        : columns.get(c).nameOf((int) key);
  }
}
