package dev.stillpoint.ml.stage;

import dev.stillpoint.ClusterException;
import dev.stillpoint.Declaration;
import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.StringTokenizer;
import org.jspecify.annotations.Nullable;

/**
 * How the stages spell a {@link Setting}. Messages are written for the command line, where a value
 * follows its option after a space. Here the two become a keyword argument.
 */
public final class ParamNames {
  /** A word, or text in a shell's quotes, without the marks that close its clause. */
  private static final String WORD = "('(?:[^']++|'\\\\''|')*?'|[^\\s']\\S*?)(?=[.,;:)]*(?:\\s|$))";

  private static final Pattern VALUE = Pattern.compile("[ =]" + WORD);
  private static final Pattern ALTERNATIVE = Pattern.compile("(, | or )" + WORD);

  /** What follows a switch that is spoken of, and not proposed. */
  private static final Pattern AS_A_NOUN = Pattern.compile(":| is on\\b");

  /** The launcher's variable means nothing to a stage. */
  private static final Pattern MEMORY = Pattern.compile("STILLPOINT_MEMORY=(\\w+) \\([^)]*\\)");

  private ParamNames() {}

  /** The text with a parameter's name for each setting that it mentions, and with its value. */
  public static String spell(String text) {
    StringBuilder spelled = new StringBuilder();
    Matcher mention = Setting.MENTION.matcher(text);
    int at = 0;
    boolean afterValue = false;
    while (mention.find(at)) {
      String between = text.substring(at, mention.start());
      spelled.append(afterValue && between.equals(" ") ? ", " : between);
      Setting setting = Setting.named(mention.group(1)).orElse(null);
      at = mention.end();
      if (setting == null) {
        spelled.append(Setting.plain(mention.group()));
      } else {
        at = append(setting, text, at, spelled);
      }
      afterValue = at > mention.end();
    }
    return MEMORY
        .matcher(spelled.append(text, at, text.length()))
        .replaceAll("spark.driver.memory to $1 before the session starts")
        .replace("STILLPOINT_MEMORY", "spark.driver.memory")
        .replace("made by tune, not train", "made by a search, not a single fit")
        .replace("made by train, not tune", "made by a single fit, not a search");
  }

  /** Spells the setting whose mention ends here, and returns where its values end. */
  private static int append(Setting setting, String text, int start, StringBuilder spelled) {
    String name = setting.paramName();
    Matcher value = VALUE.matcher(text).region(start, text.length());
    if (name.contains(" ") || name.contains("=")) {
      spelled.append(name);
      return start;
    } else if (setting.declaration().type() == boolean.class) {
      boolean noun = AS_A_NOUN.matcher(text).region(start, text.length()).lookingAt();
      spelled.append(noun ? name : name + "=True");
      return start;
    } else if (!value.lookingAt() || !isValue(setting, value.group(1))) {
      spelled.append(name);
      return start;
    }
    List<String> values = new ArrayList<>(items(setting, value.group(1)));
    boolean quoted = value.group(1).startsWith("'");
    int at = value.end();
    String again = " " + setting;
    while (setting.declaration().repeats()
        && text.startsWith(again, at)
        && value.region(at + again.length(), text.length()).lookingAt()) {
      values.addAll(items(setting, value.group(1)));
      at = value.end();
    }
    spelled.append(Keywords.of(setting, values, quoted));
    Matcher other = ALTERNATIVE.matcher(text);
    while (other.region(at, text.length()).lookingAt() && choice(setting, other.group(2)) != null) {
      spelled.append(other.group(1));
      spelled.append(Keywords.of(setting, items(setting, other.group(2)), false));
      at = other.end();
    }
    return at;
  }

  /** Whether it can be no word of the sentence: it is quoted, a number, a form or a choice. */
  private static boolean isValue(Setting setting, String word) {
    return word.matches("'.+|-?\\d.*|\\S+[=:.]\\S+")
        || word.equals(setting.declaration().label())
        || choice(setting, StringUtils.substringBefore(word, ',')) != null;
  }

  /** The word if it is a choice, and the whole form if it only names one, as box does. */
  private static @Nullable String choice(Setting setting, String word) {
    String head = StringUtils.substringBefore(word, ':');
    return setting.choices().stream()
        .filter(one -> StringUtils.substringBefore(one, ':').equals(head))
        .map(one -> word.equals(head) ? one : word)
        .findFirst()
        .orElse(null);
  }

  /** As the command line would take them from the word. */
  private static List<String> items(Setting setting, String word) {
    boolean quoted = word.startsWith("'");
    String text = quoted ? word.substring(1, word.length() - 1).replace("'\\''", "'") : word;
    Declaration declared = setting.declaration();
    boolean splits = declared.type().isArray() ? !declared.holdsCommas() : !quoted;
    List<String> items =
        splits && !text.isEmpty()
            ? StringTokenizer.getCSVInstance(text).getTokenList()
            : List.of(text);
    return items.stream()
        .map(one -> Objects.requireNonNullElse(choice(setting, one), one))
        .toList();
  }

  /** Does a stage's work, so that a refusal names parameters. */
  public static <T> T inRefusals(IOSupplier<T> work) {
    try {
      return Uncheck.get(work);
    } catch (InputException e) {
      throw inPlaceOf(e, new InputException(spell(String.valueOf(e.getMessage()))));
    } catch (ClusterException e) {
      throw inPlaceOf(e, new ClusterException(spell(String.valueOf(e.getMessage()))));
    }
  }

  private static RuntimeException inPlaceOf(RuntimeException original, RuntimeException spelled) {
    spelled.initCause(original.getCause()).setStackTrace(original.getStackTrace());
    return spelled;
  }
}
