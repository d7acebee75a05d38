package dev.stillpoint.model.metrics;

import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.ColumnMapping.Encoding;
import dev.stillpoint.model.features.Cross;
import dev.stillpoint.model.features.FeatureMapping;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The sums of one column's levels. A row's level is read from its features. */
abstract sealed class ColumnTally implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The place of the column or the cross, its first feature, and the feature after its last. */
  final int place;

  final int first;
  final int end;

  private ColumnTally(int place, int first, int width) {
    this.place = place;
    this.first = first;
    end = first + width;
  }

  /** Its levels are the pairs that have a feature, and they leave the other rows out. */
  static ColumnTally ofCross(int place, int first, int pairs) {
    return new OfKeys(place, first, pairs, pairs, pairs, Keys.PAIRS);
  }

  static ColumnTally of(int place, int first, ColumnMapping column) {
    return column.discrete()
        ? new OfKeys(
            place,
            first,
            column.width(),
            column.keys(),
            Objects.requireNonNullElse(column.reference(), column.keys()),
            column.encoding() == Encoding.BINS ? Keys.BINS : Keys.TEXTS)
        : new OfNumbers(place, first, column);
  }

  /** Takes one of a row's entries among the column's features. */
  abstract void add(LevelSums row, int feature, double value);

  /** Takes a row that has no such entry. */
  abstract void addAbsent(LevelSums row);

  abstract void merge(ColumnTally other);

  abstract List<Level> levels(
      List<ColumnMapping> columns, FeatureMapping mapping, double dispersion);

  private enum Keys {
    TEXTS,
    BINS,
    PAIRS
  }

  /** Of text, of bins, or of the pairs of two such columns. */
  private static final class OfKeys extends ColumnTally {
    private static final long serialVersionUID = 1L;

    /** A column with more values lists these many, and pools those of least exposure. */
    private static final int MOST_LEVELS = 5000;

    /** By key, and last for a value that has none. Null until a row has it. */
    private final @Nullable LevelSums[] byKey;

    /** The key of a row with no entry. */
    private final int absent;

    private final Keys kind;

    OfKeys(int place, int first, int width, int keys, int absent, Keys kind) {
      super(place, first, width);
      byKey = new LevelSums[keys + 1];
      this.absent = absent;
      this.kind = kind;
    }

    @Override
    void add(LevelSums row, int feature, double value) {
      int at = feature - first;
      if (kind == Keys.TEXTS || value == 1) {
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
    List<Level> levels(List<ColumnMapping> columns, FeatureMapping mapping, double dispersion) {
      int keys = byKey.length - 1;
      // As floats, so that the order of the rows does not decide a tie.
      double[] sizes =
          Arrays.stream(byKey, 0, keys)
              .mapToDouble(sums -> sums == null ? 0 : (float) sums.exposure)
              .sorted()
              .toArray();
      double tooSmall = keys > MOST_LEVELS ? sizes[keys - MOST_LEVELS - 1] : -1;
      Cross cross = kind == Keys.PAIRS ? mapping.crosses().get(place) : null;
      String name =
          cross == null
              ? columns.get(place).name()
              : columns.get(cross.first()).name() + ":" + columns.get(cross.second()).name();
      IntFunction<String> names =
          cross == null ? columns.get(place)::nameOf : mapping.names().subList(first, end)::get;
      List<Level> levels = new ArrayList<>();
      LevelSums others = new LevelSums();
      for (int key = 0; key < keys; key++) {
        LevelSums sums = byKey[key];
        if (sums != null && (float) sums.exposure > tooSmall) {
          levels.add(sums.level(name, names.apply(key), dispersion));
        } else if (sums != null) {
          others.add(sums);
        }
      }
      levels.add(others.level(name, name + "=" + Level.OTHERS, dispersion));
      if (cross == null) {
        levels.add(
            at(keys)
                .level(
                    name, name + "=" + (kind == Keys.BINS ? Cells.GAP : Level.UNSEEN), dispersion));
      }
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
      super(place, first, 1);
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
    List<Level> levels(List<ColumnMapping> columns, FeatureMapping mapping, double dispersion) {
      ColumnMapping column = columns.get(place);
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
