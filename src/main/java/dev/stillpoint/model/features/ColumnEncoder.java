package dev.stillpoint.model.features;

import dev.stillpoint.model.features.ColumnMapping.Encoding;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Finds the keys of one column's cells. A key is the place of a category or a bin; in a hashed
 * column, the CRC-32 of {@code column=value}. Safe to share between threads.
 */
public final class ColumnEncoder {
  /** The key of a category that the training data did not have. */
  public static final int UNSEEN = -1;

  private final ColumnMapping column;
  private final CellRules rules;
  private final List<String> categories;
  private final double[] edges;

  /** Made when a value first has no exact match. */
  private volatile @Nullable Respellings respellings;

  /** The keys by what other spellings share with them; UNSEEN where that leaves a doubt. */
  private record Respellings(
      Map<String, Integer> caseless, Map<String, Integer> codes, Map<String, Integer> flags) {}

  /** For look-ups of values that are spelled as a mapping lists them. */
  ColumnEncoder(ColumnMapping column) {
    this(column, CellRules.USUAL);
  }

  ColumnEncoder(ColumnMapping column, CellRules rules) {
    this.column = column;
    this.rules = rules;
    categories = column.categories();
    edges = column.edges().stream().mapToDouble(Double::doubleValue).toArray();
  }

  public CellRules rules() {
    return rules;
  }

  /** The key of a cell of text, in any spelling that leaves no doubt. */
  public long key(@Nullable Object cell) {
    if (rules.prose() && column.encoding() != Encoding.HASHED) {
      return categories.indexOf(rules.category(cell)); // A word has one spelling.
    }
    long key = keyAsSpelled(cell);
    if (key != UNSEEN) {
      return key;
    }
    String value = category(cell);
    Integer code = respellings().codes().get(Spellings.code(value));
    return code != null ? code : respellings().flags().getOrDefault(Spellings.flag(value), UNSEEN);
  }

  /** As {@link #key}, but a boolean or a code must have the spelling of its category. */
  private long keyAsSpelled(@Nullable Object cell) {
    if (column.encoding() == Encoding.HASHED) {
      return checksum(nameOf(cell));
    }
    String value = category(cell);
    int exact = categories.indexOf(value);
    return exact != UNSEEN
        ? exact
        : respellings().caseless().getOrDefault(Cells.caseless(value), UNSEEN);
  }

  /** The bin of a number, or of NaN for a gap. */
  int bin(double number) {
    int at = Arrays.binarySearch(edges, number + 0.0); // Adding zero turns -0.0 into 0.0.
    return Double.isNaN(number) ? edges.length + 1 : at >= 0 ? at : -at - 1;
  }

  /** 1 or 0 for a boolean in a column of numbers whose mean is that of 0s and 1s; else NaN. */
  public double flagValue(@Nullable Object cell) {
    Boolean truth = Spellings.truth(Cells.text(cell));
    boolean flags =
        column.encoding() == Encoding.NUMBER && column.fill() >= 0 && column.fill() <= 1;
    return truth == null || !flags ? Double.NaN : truth ? 1 : 0;
  }

  String nameOf(@Nullable Object cell) {
    String value = category(cell);
    value = column.canonical() ? Spellings.wholeCode(value) : value;
    return column.name() + "=" + (rules.exact() ? value : Cells.caseless(value));
  }

  /** Stored models depend on this function: it must never change. */
  static long checksum(String name) {
    CRC32 checksum = new CRC32();
    checksum.update(name.getBytes(StandardCharsets.UTF_8));
    return checksum.getValue();
  }

  private String category(@Nullable Object cell) {
    String value = rules.category(column.canonical() ? Cells.inUtc(cell) : cell);
    boolean listed =
        value.equals(Cells.GAP) && cell instanceof String && categories.contains(Cells.text(cell));
    return listed ? Cells.text(cell) : value;
  }

  private Respellings respellings() {
    Respellings known = respellings;
    if (known == null) {
      boolean flags = Spellings.areFlags(categories);
      known =
          new Respellings(
              by(Cells::caseless), by(Spellings::code), flags ? by(Spellings::flag) : Map.of());
      respellings = known;
    }
    return known;
  }

  private Map<String, Integer> by(UnaryOperator<String> shared) {
    Map<String, Integer> keys = new HashMap<>();
    for (int key = 0; key < categories.size(); key++) {
      keys.merge(shared.apply(categories.get(key)), key, (a, b) -> UNSEEN);
    }
    return keys;
  }
}
