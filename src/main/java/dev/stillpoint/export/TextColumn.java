package dev.stillpoint.export;

import dev.stillpoint.export.Node.And;
import dev.stillpoint.export.Node.Checksum;
import dev.stillpoint.export.Node.Constant;
import dev.stillpoint.export.Node.Digits;
import dev.stillpoint.export.Node.If;
import dev.stillpoint.export.Node.IsNaN;
import dev.stillpoint.export.Node.Literal;
import dev.stillpoint.export.Node.Lower;
import dev.stillpoint.export.Node.Matches;
import dev.stillpoint.export.Node.Not;
import dev.stillpoint.export.Node.Parse;
import dev.stillpoint.export.Node.Replace;
import dev.stillpoint.export.Node.Trim;
import dev.stillpoint.export.Node.Word;
import dev.stillpoint.model.features.CellRules;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.ColumnEncoder;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.Spellings;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The steps from a cell of text to its key. A code is looked up by its number, and other text in
 * lower case. The column's own encoder gives the key of each entry, and a spelling for which the
 * two ways disagree is listed as it stands.
 */
final class TextColumn {
  /** The key of a cell whose row gets no prediction. */
  static final long REFUSED = -2;

  private static final String POWER = "[eE][-+]?[0-9][0-9]?";

  /** As {@link Spellings#code} has them. */
  private static final String CODE =
      "-?(0|[1-9][0-9]*)(\\.[0-9]+|,[0-9][0-9]?|,[0-9]{4,}|[.,][0-9]+%s|[eE][-+][0-9][0-9]?)?"
          .formatted(POWER);

  /** Too long for a code, or with more digits than a double is sure to tell apart. */
  private static final String LONG =
      "-?[0.,]*[1-9]([.,]?[0-9]){14}[.,0-9]*[1-9][-+.,0-9eE]*|[-+.,0-9eE]{51,}";

  private static final String WHOLE = "0|-?[1-9][0-9]*";

  private static final Pattern IS_CODE = Pattern.compile(CODE);
  private static final Pattern IS_WHOLE = Pattern.compile(WHOLE);
  private static final Pattern IS_LONG = Pattern.compile(LONG);

  private static final List<String> FLAGS =
      List.of("true", "t", "yes", "y", "on", "1", "false", "f", "no", "n", "off", "0");

  private final ColumnMapping column;
  private final String name;
  private final ColumnEncoder encoder;
  private final CellRules rules;
  private final boolean refusesGaps;
  private final Node text;
  private final Node lower;
  private final Node isCode;
  private final Node code;

  TextColumn(ColumnMapping column, ColumnEncoder encoder, Node input, boolean refusesGaps) {
    this.column = column;
    this.encoder = encoder;
    this.refusesGaps = refusesGaps;
    name = column.name();
    rules = encoder.rules();
    text = new Trim(input);
    lower = new Lower(text);
    isCode = new And(new Matches(text, CODE), new Not(new Matches(text, LONG)));
    code = new Parse(isCode, text);
  }

  /** Each word of prose in turn; the empty text for a gap. */
  Node word() {
    Node dotted = new Lower(new Replace(name, text, "\u0130", "i\u0307"));
    return new Word(name, new If(isGap(), new Literal(name, ""), dotted), rules.ngrams());
  }

  /** 0, or NaN for prose that cannot be scored. */
  Node checkOfProse() {
    Node check =
        new If(
            new Matches(text, Patterns.containing(Unicode.FINAL_SIGMA)), Tables.NONE, Tables.ZERO);
    return refusesGaps ? new If(isGap(), Tables.NONE, check) : check;
  }

  /** The row of numbers that goes with a word's key. */
  Node ofWord(Node word, LongFunction<double[]> rowOf) {
    Map<String, double[]> rows = new LinkedHashMap<>();
    for (int key = 0; key < column.keys(); key++) {
      String value = column.categories().get(key);
      rows.put(value.equals(Cells.GAP) ? "" : value, rowOf.apply(key));
    }
    double[] unseen = rowOf.apply(ColumnEncoder.UNSEEN);
    rows.values().removeIf(row -> Arrays.equals(row, unseen));
    return Tables.ofTexts(name, word, rows, new Constant(unseen));
  }

  /** Gives the row of numbers that goes with the cell's key, which may be unseen or refused. */
  Function<LongFunction<double[]>, Node> lookUp() {
    Map<String, Long> byText = new LinkedHashMap<>();
    Map<Double, Long> byCode = new LinkedHashMap<>();
    listForms(byText, byCode);
    BitSet alphabet = new BitSet();
    Stream.concat(column.categories().stream(), rules.missingValues().stream())
        .forEach(value -> Unicode.decomposed(value).codePoints().forEach(alphabet::set));
    String doubt = Unicode.doubt(alphabet::get);
    Map<String, Long> exact = exceptions(byText, byCode, Pattern.compile(doubt));
    boolean longCodes =
        Stream.concat(column.categories().stream(), gaps().stream())
            .anyMatch(TextColumn::isLongCode);
    Node doubted =
        longCodes
            ? either(holds(text, doubt), new And(isMarked(text), new Matches(text, LONG)))
            : holds(text, doubt);
    return rowOf -> {
      Node unseen = new Constant(rowOf.apply(ColumnEncoder.UNSEEN));
      Node found = Tables.ofTexts(name, lower, rows(byText, rowOf), unseen);
      if (!byCode.isEmpty()) {
        found = new If(isCode, Tables.ofNumbers(name, code, rows(byCode, rowOf), unseen), found);
      }
      return Tables.ofTexts(name, text, rows(exact, rowOf), new If(doubted, Tables.NONE, found));
    };
  }

  /** Lists the key that all spellings of a form share, unless it is that of an unseen value. */
  private void listForms(Map<String, Long> byText, Map<Double, Long> byCode) {
    List<String> values = column.categories();
    Map<String, Integer> sharing = new HashMap<>();
    values.forEach(value -> sharing.merge(Cells.caseless(value), 1, Integer::sum));
    Set<String> known = new LinkedHashSet<>(values);
    values.forEach(value -> known.add(Spellings.code(value)));
    Stream.of(gaps(), FLAGS, List.of(Cells.GAP)).forEach(known::addAll);
    for (String value : known) {
      String form = Cells.caseless(value);
      if (isShortCode(value)) {
        byCode.computeIfAbsent(number(value), number -> key(unlisted(value)));
      } else if (isBlank(form)) {
        byText.put(form, key(null));
      } else {
        long key = sharing.getOrDefault(form, 0) > 1 ? ColumnEncoder.UNSEEN : key(form);
        withZero(form).filter(one -> !isShortCode(one)).forEach(one -> byText.put(one, key));
      }
    }
    byText.values().removeIf(key -> key == ColumnEncoder.UNSEEN);
    byCode.values().removeIf(key -> key == ColumnEncoder.UNSEEN);
  }

  /** The likely spellings that would be in doubt, or get another key by their form. */
  private Map<String, Long> exceptions(
      Map<String, Long> byText, Map<Double, Long> byCode, Pattern doubt) {
    Map<String, Long> exact = new LinkedHashMap<>();
    for (String value : column.categories()) {
      for (String spelling : spellings(value)) {
        Long found =
            isShortCode(spelling)
                ? byCode.get(number(spelling))
                : byText.get(spelling.toLowerCase(Locale.ROOT));
        long key = key(spelling);
        if (key != (found == null ? ColumnEncoder.UNSEEN : found)
            || (spelling.chars().anyMatch(c -> c > '~') && doubt.matcher(spelling).find())
            || (isLongCode(spelling) && !IS_WHOLE.matcher(spelling).matches())) {
          exact.put(spelling, key);
        }
      }
    }
    return exact;
  }

  /** The checksum of a hashed cell. */
  Node checksum() {
    Node value = new Replace(name, text, "^([-+]?[0-9]*)\\.0$", "$1");
    Node gap = refusesGaps ? Tables.NONE : new Constant(encoder.key(null));
    return new If(isGap(), gap, checksum(value));
  }

  /** The checksum of a hashed word. */
  Node checksumOfWord(Node word) {
    return new If(new Matches(word, ""), new Constant(encoder.key(null)), checksum(word));
  }

  private Node checksum(Node value) {
    Node spelled = rules.exact() ? value : new Lower(new Replace(name, value, "\u0130", "i\u0307"));
    if (!column.canonical()) {
      return checksum(value, spelled);
    }
    // A whole number is hashed by its digits. Plain digits are those already.
    Node marked = isMarked(value);
    Node isLong = new Matches(value, LONG);
    Node number = new Parse(new And(marked, new Not(isLong)), value);
    Node digits = new Digits(name, number);
    Node whole = new Matches(digits, "-?[0-9]+");
    Node huge =
        new Node.Above(new Node.Product(number, number), 1e30 * (1 - 1e-15)); // 16 digits or more
    Node mayBeWhole = new Matches(value, "[-0-9]+[.,]0+|[^eE]*[eE]\\+?[0-9]+|-?[0-9]{16}.*[eE].*");
    Node checksum = checksum(value, new If(whole, digits, spelled));
    return new If(
        new And(marked, new And(isLong, mayBeWhole)),
        Tables.NONE,
        new If(huge, Tables.NONE, checksum));
  }

  private Node checksum(Node value, Node spelled) {
    Node checksum = new Checksum(name, name + "=", spelled);
    return rules.exact()
        ? checksum
        : new If(holds(value, Unicode.DOUBT_IN_ANY_TEXT), Tables.NONE, checksum);
  }

  /** Whether a text is a code, and more than plain digits. */
  private static Node isMarked(Node text) {
    return new And(new Matches(text, CODE), new Not(new Matches(text, WHOLE)));
  }

  /**
   * Whether a text has a part beyond ASCII that fits a pattern. The first test is the quick one.
   */
  private static Node holds(Node text, String pattern) {
    return new And(
        new Matches(text, Patterns.containing("[^ -~]")),
        new Matches(text, Patterns.containing(pattern)));
  }

  private static Node either(Node first, Node second) {
    return new Not(new And(new Not(first), new Not(second)));
  }

  private Node isGap() {
    Map<Double, double[]> codes = new LinkedHashMap<>();
    gaps().stream()
        .filter(TextColumn::isShortCode)
        .forEach(gap -> codes.put(number(gap), new double[] {Double.NaN}));
    Node listed = new Matches(lower, Patterns.oneOf(gaps().stream().filter(this::isBlank)));
    if (codes.isEmpty()) {
      return listed;
    }
    Node coded = new And(isCode, new IsNaN(Tables.ofNumbers(name, code, codes, Tables.ZERO)));
    return either(listed, coded);
  }

  private List<String> gaps() {
    return Stream.concat(Cells.GAPS.stream().sorted(), rules.missingValues().stream()).toList();
  }

  private boolean isBlank(@Nullable String cell) {
    return rules.isGap(rules.blanked(cell));
  }

  private long key(@Nullable String cell) {
    return refusesGaps && isBlank(cell) ? REFUSED : encoder.key(rules.blanked(cell));
  }

  /** Another spelling of a code, which is no value of the column. */
  private String unlisted(String value) {
    String plain = Spellings.code(value);
    String spelling = plain + (plain.contains(".") ? "e0" : ".0e0");
    return spelling.length() > 50 || column.categories().contains(spelling) ? value : spelling;
  }

  private static List<String> spellings(String value) {
    return Stream.of(value, Cells.caseless(value), value.toUpperCase(Locale.ROOT))
        .flatMap(TextColumn::withZero)
        .filter(one -> one.equals(one.strip()))
        .distinct()
        .toList();
  }

  /** 007.0 is 007, though neither is a code. */
  private static Stream<String> withZero(String value) {
    return Double.isNaN(Cells.number(value + ".0"))
        ? Stream.of(value)
        : Stream.of(value, value + ".0");
  }

  private static boolean isShortCode(String text) {
    return IS_CODE.matcher(text).matches() && !IS_LONG.matcher(text).matches();
  }

  private static boolean isLongCode(String text) {
    return IS_CODE.matcher(text).matches() && IS_LONG.matcher(text).matches();
  }

  private static double number(String code) {
    return Double.parseDouble(code.replace(',', '.')) + 0.0;
  }

  private static <K> Map<K, double[]> rows(Map<K, Long> keys, LongFunction<double[]> rowOf) {
    Map<K, double[]> rows = new LinkedHashMap<>();
    keys.forEach((spelling, key) -> rows.put(spelling, rowOf.apply(key)));
    return rows;
  }
}
