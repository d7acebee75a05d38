package dev.stillpoint.model.features;

import dev.stillpoint.model.features.ColumnMapping.Encoding;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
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

  private final Respelling caseless = new Respelling(Cells::caseless);
  private final Respelling codes = new Respelling(Spellings::code);
  private final @Nullable Respelling flags;

  /** For look-ups of values that are spelled as a mapping lists them. */
  ColumnEncoder(ColumnMapping column) {
    this(column, CellRules.USUAL);
  }

  ColumnEncoder(ColumnMapping column, CellRules rules) {
    this.column = column;
    this.rules = rules;
    categories = column.categories();
    flags = Spellings.areFlags(categories) ? new Respelling(Spellings::flag) : null;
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
    return codes.key(value, flags == null ? UNSEEN : flags.key(value, UNSEEN));
  }

  /** As {@link #key}, but a boolean or a code must have the spelling of its category. */
  private long keyAsSpelled(@Nullable Object cell) {
    if (column.encoding() == Encoding.HASHED) {
      return checksum(nameOf(cell));
    }
    String value = category(cell);
    int exact = categories.indexOf(value);
    return exact != UNSEEN ? exact : caseless.key(value, UNSEEN);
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

  /** Finds a category by what its other spellings share with it. */
  private final class Respelling {
    private final UnaryOperator<String> shared;

    /**
     * The shared forms that differ from their categories, and the keys of those. Made on demand.
     */
    private final Vocabulary changed = new Vocabulary();

    private volatile int @Nullable [] keys;

    Respelling(UnaryOperator<String> shared) {
      this.shared = shared;
    }

    /** UNSEEN if several categories have the value's form, and the default if none has. */
    int key(String value, int otherwise) {
      int[] known = keys;
      int[] byPlace = known == null ? index() : known;
      String form = shared.apply(value);
      int place = changed.indexOf(form);
      int own = categories.indexOf(form);
      if (own >= 0 && shared.apply(form).equals(form)) {
        return place < 0 ? own : UNSEEN;
      }
      return place < 0 ? otherwise : byPlace[place];
    }

    private synchronized int[] index() {
      int[] found = keys;
      if (found == null) {
        found = new int[categories.size()];
        for (int key = 0; key < found.length; key++) {
          String category = categories.get(key);
          String form = shared.apply(category);
          if (!form.equals(category)) {
            int next = changed.size();
            int place = changed.place(form);
            found[place] = place == next ? key : UNSEEN;
          }
        }
        found = Arrays.copyOf(found, changed.size());
        keys = found;
      }
      return found;
    }
  }
}
