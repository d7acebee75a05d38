package dev.stillpoint.model.metrics;

import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.ColumnMapping.Encoding;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The sums of one column's levels. A row's level is read from its features. */
abstract sealed class ColumnTally implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The column's place, its first feature, and the feature after its last. */
  final int place;

  final int first;
  final int end;

  private ColumnTally(int place, int first, ColumnMapping column) {
    this.place = place;
    this.first = first;
    end = first + column.width();
  }

  static ColumnTally of(int place, int first, ColumnMapping column) {
    return column.discrete()
        ? new OfKeys(place, first, column)
        : new OfNumbers(place, first, column);
  }

  /** Takes one of a row's entries among the column's features. */
  abstract void add(LevelSums row, int feature, double value);

  /** Takes a row that has no such entry. */
  abstract void addAbsent(LevelSums row);

  abstract void merge(ColumnTally other);

  abstract List<Level> levels(ColumnMapping column, double dispersion);

  /** Of text, or of bins. */
  private static final class OfKeys extends ColumnTally {
    private static final long serialVersionUID = 1L;

    /** A column with more values lists these many, and pools those of least exposure. */
    private static final int MOST_LEVELS = 5000;

    /** By key, and last for a value that has none. Null until a row has it. */
    private final @Nullable LevelSums[] byKey;

    /** The key of a row with no entry. */
    private final int absent;

    private final boolean bins;

    OfKeys(int place, int first, ColumnMapping column) {
      super(place, first, column);
      byKey = new LevelSums[column.keys() + 1];
      absent = Objects.requireNonNullElse(column.reference(), column.keys());
      bins = column.encoding() == Encoding.BINS;
    }

    @Override
    void add(LevelSums row, int feature, double value) {
      int at = feature - first;
      if (!bins || value == 1) {
        at(at < absent ? at : at + 1).add(row);
      } else if (at == 0) { // A gap that has no bin is spread over all of them.
        at(byKey.length - 1).add(row);
      }
    }

    @Override
    void addAbsent(LevelSums row) {
      at(absent).add(row);
    }

    private LevelSums at(int key) {
      LevelSums sums = byKey[key];
      if (sums == null) {
        sums = new LevelSums();
        byKey[key] = sums;
      }
      return sums;
    }

    @Override
    void merge(ColumnTally other) {
      for (int key = 0; key < byKey.length; key++) {
        LevelSums sums = ((OfKeys) other).byKey[key];
        if (sums != null) {
          at(key).add(sums);
        }
      }
    }

    @Override
    List<Level> levels(ColumnMapping column, double dispersion) {
      int keys = column.keys();
      // As floats, so that the order of the rows does not decide a tie.
      double[] sizes =
          Arrays.stream(byKey, 0, keys)
              .mapToDouble(sums -> sums == null ? 0 : (float) sums.exposure)
              .sorted()
              .toArray();
      double tooSmall = keys > MOST_LEVELS ? sizes[keys - MOST_LEVELS - 1] : -1;
      String name = column.name();
      List<Level> levels = new ArrayList<>();
      LevelSums others = new LevelSums();
      for (int key = 0; key < keys; key++) {
        LevelSums sums = byKey[key];
        if (sums != null && (float) sums.exposure > tooSmall) {
          levels.add(sums.level(name, column.nameOf(key), dispersion));
        } else if (sums != null) {
          others.add(sums);
        }
      }
      levels.add(others.level(name, name + "=" + Level.OTHERS, dispersion));
      levels.add(at(keys).level(name, name + "=" + (bins ? Cells.GAP : Level.UNSEEN), dispersion));
      return levels;
    }
  }

  /** Of a number, or of its logarithm. */
  private static final class OfNumbers extends ColumnTally {
    private static final long serialVersionUID = 1L;

    /** A mean with more digits than this is taken to be no row's own number. */
    private static final MathContext OWN_DIGITS = new MathContext(12);

    private final NumberRanges ranges = new NumberRanges();
    private final LevelSums gaps = new LevelSums();

    /** What stands for a gap; NaN if rows may hold that number too. */
    private final double fill;

    OfNumbers(int place, int first, ColumnMapping column) {
      super(place, first, column);
      boolean round =
          BigDecimal.valueOf(column.fill()).round(OWN_DIGITS).doubleValue() == column.fill();
      fill = round ? Double.NaN : column.fill();
    }

    @Override
    void add(LevelSums row, int feature, double value) {
      if (value == fill) {
        gaps.add(row);
      } else {
        ranges.add(row, value, value);
      }
    }

    @Override
    void addAbsent(LevelSums row) {
      ranges.add(row, 0, 0);
    }

    @Override
    void merge(ColumnTally other) {
      ranges.merge(((OfNumbers) other).ranges);
      gaps.add(((OfNumbers) other).gaps);
    }

    @Override
    List<Level> levels(ColumnMapping column, double dispersion) {
      String name = column.name();
      List<Level> levels = new ArrayList<>();
      for (LevelSums range : ranges.ranges()) {
        String low = spell(column, range.low);
        String high = spell(column, range.high);
        String words = low.equals(high) ? name + "=" + low : low + "<=" + name + "<=" + high;
        levels.add(range.level(name, words, dispersion));
      }
      levels.add(gaps.level(name, name + "=" + Cells.GAP, dispersion));
      return levels;
    }

    /** The cell that a feature's value came from. */
    private static String spell(ColumnMapping column, double value) {
      double number =
          column.encoding() == Encoding.LOG
              ? Math.copySign(Math.expm1(Math.abs(value)), value)
              : value;
      if (column.notation().isDate()) {
        return LocalDate.ofEpochDay((long) Math.floor(number + 1e-6)).toString();
      }
      BigDecimal digits = BigDecimal.valueOf(number).round(OWN_DIGITS).stripTrailingZeros();
      return Math.abs(digits.scale()) < 20 ? digits.toPlainString() : digits.toString();
    }
  }
}
