package dev.stillpoint.model.features;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.IntStream;

/**
 * The values and ranges that get no feature. Without a penalty, a column's features add up to the
 * intercept's 1, and their coefficients would mean nothing.
 *
 * @param needed whether the fit has no penalty
 * @param intercept if there is none, the first such column keeps all its values and stands in for
 *     it
 * @param chosen the user's, each as COLUMN=VALUE
 */
public record References(boolean needed, boolean intercept, List<String> chosen)
    implements Serializable {
  public static final References NONE = new References(false, true, List.of());

  private static final double TIE = 1e-9;

  public References {
    chosen = List.copyOf(chosen);
  }

  /**
   * The mapping with a reference in each column that needs one, and without the pairs that then are
   * redundant.
   *
   * @param sizes for each column of which a row has exactly one value or range, the size of each
   */
  public FeatureMapping applyTo(FeatureMapping full, SortedMap<Integer, double[]> sizes) {
    List<ColumnMapping> columns = new ArrayList<>(full.columns());
    Map<Integer, Integer> keys = chosenKeys(columns, List.copyOf(sizes.keySet()));
    if (!needed) {
      return full;
    }
    boolean constant = intercept;
    for (Map.Entry<Integer, double[]> sized : sizes.entrySet()) {
      int c = sized.getKey();
      ColumnMapping column = columns.get(c);
      if (constant || keys.containsKey(c)) {
        columns.set(c, column.withReference(keys.getOrDefault(c, largest(sized.getValue()))));
      } else {
        constant = !column.crossedOnly();
      }
    }
    return over(full, columns);
  }

  /** The mapping with these columns, which may have references. */
  static FeatureMapping over(FeatureMapping full, List<ColumnMapping> columns) {
    return FeatureMapping.table(
        columns,
        full.crosses().stream().map(cross -> withoutImplied(cross, columns)).toList(),
        full.hashBits());
  }

  private static Cross withoutImplied(Cross cross, List<ColumnMapping> columns) {
    ColumnMapping second = columns.get(cross.second());
    return new Cross(
        cross.first(),
        cross.second(),
        cross.hashed(),
        cross.pairs().stream()
            .filter(pair -> !columns.get(cross.first()).implies(second, pair))
            .toList());
  }

  /** The first of the largest, where sizes that differ by rounding alone tie. */
  public static int largest(double[] sizes) {
    double most = Arrays.stream(sizes).max().orElse(0);
    return IntStream.range(0, sizes.length)
        .filter(key -> sizes[key] >= most * (1 - TIE))
        .findFirst()
        .orElse(0);
  }

  /** Names and values may hold an equals sign themselves, so each is tried. */
  private Map<Integer, Integer> chosenKeys(List<ColumnMapping> columns, List<Integer> levelled) {
    List<String> names = levelled.stream().map(c -> columns.get(c).name()).toList();
    Map<Integer, Integer> keys = new HashMap<>();
    for (String rule : chosen) {
      int at = rule.indexOf('=');
      while (at >= 0 && Cells.find(names, rule.substring(0, at).strip()) < 0) {
        at = rule.indexOf('=', at + 1);
      }
      if (at < 0) {
        throw new InputException(
            "%s takes COLUMN=VALUE, not %s. The columns of text or ranges are: %s."
                .formatted(Setting.REFERENCE, Cells.quote(rule), some(names)));
      }
      int c = levelled.get(Cells.find(names, rule.substring(0, at).strip()));
      keys.put(c, keyOf(columns.get(c), rule.substring(at + 1)));
    }
    return keys;
  }

  /** A range is chosen by any number in it. */
  private static int keyOf(ColumnMapping column, String value) {
    ColumnEncoder encoder = new ColumnEncoder(column);
    boolean ranges = column.encoding() == ColumnMapping.Encoding.BINS;
    double number = Edges.number(value);
    boolean gap = value.strip().equals(Cells.GAP) && !column.gapless();
    long key =
        !ranges
            ? encoder.key(value)
            : gap || !Double.isNaN(number) ? encoder.bin(number) : ColumnEncoder.UNSEEN;
    if (key == ColumnEncoder.UNSEEN) {
      throw new InputException(
          "%s: column %s has no value %s. %s."
              .formatted(
                  Setting.REFERENCE,
                  Cells.quote(column.name()),
                  Cells.quote(value),
                  ranges
                      ? "Give a number in the range that you mean"
                      : "It has " + some(column.categories())));
    }
    return (int) key;
  }

  private static String some(List<String> names) {
    return names.isEmpty() ? "none" : Cells.quote(names, 20);
  }
}
