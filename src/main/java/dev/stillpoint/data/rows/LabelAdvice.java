package dev.stillpoint.data.rows;

import dev.stillpoint.Setting;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.Notation;
import dev.stillpoint.model.features.Spellings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/** Tells which labels are classes, and suggests the label map that turns others into them. */
public final class LabelAdvice {
  /** So many whole numbers may be any codes. More must count the classes, from 0 or 1. */
  private static final int FEW_CODES = 10;

  private static final int MOST_CODES = 100;

  /** The ways in which a label may resemble a class, the closest first. */
  private static final List<BiPredicate<String, String>> LIKENESS =
      List.of(
          String::equals,
          (one, other) ->
              !hasDigit(one)
                  && !hasDigit(other)
                  && (one.startsWith(other) || other.startsWith(one))
                  && !(isGrade(one) && isGrade(other)));

  private LabelAdvice() {}

  /**
   * Whether the labels of so many rows are three classes or more beyond doubt: not amounts, ids, or
   * two classes in several spellings.
   */
  public static boolean areManyClasses(List<String> labels, long rows) {
    int count = labels.size();
    if (2 * labels.stream().filter(Notation::isAnyAmount).count() > count) {
      return count <= Math.min(MOST_CODES, rows / 2)
          && labels.stream()
              .mapToDouble(Cells::number)
              .allMatch(n -> n % 1 == 0 && (count <= FEW_CODES || (n >= 0 && n <= count)));
    }
    return count <= Math.max(FEW_CODES, rows / 2) && unlike(labels).size() > 2;
  }

  /** The first three labels, at most, that are no other spelling of an earlier one. */
  static List<String> unlike(List<String> labels) {
    List<String> classes = new ArrayList<>();
    for (String label : labels) {
      if (classes.size() < 3 && classOf(label, classes) == null) {
        classes.add(label);
      }
    }
    return classes;
  }

  /** The one class that a label is another spelling of, or null. */
  static @Nullable String classOf(String label, List<String> classes) {
    String bare = bare(label);
    for (BiPredicate<String, String> alike : LIKENESS) {
      List<String> found =
          classes.stream().filter(c -> !bare.isEmpty() && alike.test(bare, bare(c))).toList();
      if (!found.isEmpty()) {
        return found.size() == 1 ? found.get(0) : null;
      }
    }
    return null;
  }

  /** The options to paste into a shell. CLASS stands where no class resembles the label. */
  static String options(List<String> labels, List<String> classes) {
    return labels.stream()
        .map(
            label -> {
              String to = classOf(label, classes);
              String rule = StringEscapeUtils.escapeCsv(label + "=" + (to == null ? "CLASS" : to));
              String quoted = "'" + rule.replace("'", "'\\''") + "'";
              // A value that starts with a dash would be taken for an option.
              return Setting.LABEL_MAP + (rule.startsWith("-") ? "=" : " ") + quoted;
            })
        .collect(Collectors.joining(" "));
  }

  /** Without letter case, quotes, spaces and the marks that end a sentence. */
  private static String bare(String label) {
    return Spellings.flag(Cells.caseless(label).replaceAll("[\\s_'\"]|[.,;:!*]+$", ""));
  }

  private static boolean hasDigit(String text) {
    return text.chars().anyMatch(Character::isDigit);
  }

  /** Such as III, IV, AA or B+, of which one may begin with another. */
  private static boolean isGrade(String bare) {
    return bare.matches("[ivx]+|([a-e])\\1*[-+]?");
  }
}
