package dev.stillpoint.model.features;

import java.math.BigDecimal;
import java.util.Collection;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The ways in which exports write one and the same boolean or numeric code. */
public final class Spellings {
  private static final Set<String> TRUE = Set.of("true", "t", "yes", "y", "on", "1");
  private static final Set<String> FALSE = Set.of("false", "f", "no", "n", "off", "0");
  private static final Map<String, String> OPPOSITE_LETTER =
      Map.of("t", "f", "f", "t", "y", "n", "n", "y");

  /** 7, 7.00, 7,0, 1.0E7 and 1e+05; but not 007, the thousands of 7,000, or a name such as 2E1. */
  private static final Pattern CODE =
      Pattern.compile(
          "-?(0|[1-9]\\d*+)((\\.|,(?!\\d{3}$))\\d++([eE][-+]?\\d{1,2})?|[eE][-+]\\d{1,2})?");

  private static final int LONGEST_CODE = 50;

  private Spellings() {}

  /** A number in its shortest plain form. Any other text stays as it is. */
  public static String code(String text) {
    boolean mayBe = !text.isEmpty() && text.charAt(0) <= '9' && text.length() <= LONGEST_CODE;
    return mayBe && CODE.matcher(text).matches()
        ? new BigDecimal(text.replace(',', '.')).stripTrailingZeros().toPlainString()
        : text;
  }

  /** As {@link #code}, but for whole numbers only: 1.1 and 1.10 may be two versions. */
  public static String wholeCode(String text) {
    String code = code(text);
    return code.contains(".") ? text : code;
  }

  /** What the text says if it is read as a boolean; null if it cannot be. */
  public static @Nullable Boolean truth(String text) {
    String word = word(text);
    if (TRUE.contains(word)) {
      return true;
    }
    return FALSE.contains(word) ? Boolean.FALSE : null;
  }

  /** "true" or "false" for a boolean in any spelling. Any other text stays as it is. */
  public static String flag(String text) {
    Boolean truth = truth(text);
    return truth == null ? text : truth.toString();
  }

  /**
   * Whether a column of these values holds booleans. Beside true and false it may have gaps and one
   * other word, such as "unknown". F and N may be near and far, so where two spellings would become
   * one, each letter must come with its opposite.
   */
  public static boolean areFlags(Collection<String> values) {
    Set<String> words = new HashSet<>();
    Set<Boolean> truths = new HashSet<>();
    Set<String> others = new HashSet<>();
    for (String value : values) {
      Boolean truth = truth(value);
      if (truth != null) {
        words.add(word(value));
        truths.add(truth);
      } else if (!value.equals(Cells.GAP)) {
        others.add(Cells.caseless(value));
        if (others.size() > 1 || !Double.isNaN(Cells.number(value))) {
          return false;
        }
      }
    }
    boolean paired =
        words.stream().allMatch(w -> words.contains(OPPOSITE_LETTER.getOrDefault(w, w)));
    return truths.size() > others.size() && (paired || words.size() == truths.size());
  }

  private static String word(String text) {
    return code(text).toLowerCase(Locale.ROOT);
  }
}
