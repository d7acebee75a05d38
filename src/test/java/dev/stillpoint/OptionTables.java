package dev.stillpoint;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.cli.args.Flag;
import dev.stillpoint.cli.args.Flags;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Writes the manual's tables of options from the commands' help.
 *
 * <p>A table stands between a comment such as {@code <!-- options: train Data, Method -->} and
 * {@code <!-- end -->}. The comment names a command, and perhaps the starts of some headings of its
 * help. A flag is left out if an earlier table has it in the same words.
 */
final class OptionTables {
  private static final Pattern TABLE =
      Pattern.compile("(<!-- options: (\\w+) ?([\\w, ]*) -->\n).*?(<!-- end -->)", Pattern.DOTALL);
  private static final String REPEATS = " May be repeated.";
  private static final String DEFAULT = " Default: ";

  private static final Map<String, List<Flags.Section>> COMMANDS =
      Map.of(
          "train", Flags.TRAIN,
          "tune", Flags.TUNE,
          "plan", Flags.PLAN,
          "study", Flags.STUDY,
          "predict", Flags.PREDICT,
          "evaluate", Flags.EVALUATE,
          "export", Flags.EXPORT,
          "all", List.of(Flags.GENERAL));

  private final Set<String> listed = new HashSet<>();

  private OptionTables() {}

  static String filledIn(String page) {
    OptionTables tables = new OptionTables();
    return TABLE.matcher(page).replaceAll(found -> Matcher.quoteReplacement(tables.table(found)));
  }

  private String table(MatchResult found) {
    List<String> headings = List.of(found.group(3).split(", ", -1));
    StringBuilder rows = new StringBuilder();
    for (Flags.Section section : Objects.requireNonNull(COMMANDS.get(found.group(2)))) {
      if (headings.stream().anyMatch(section.heading()::startsWith)) {
        for (Flag flag : section.flags()) {
          if (listed.add(flag.name() + flag.help())) {
            rows.append(row(flag));
          }
        }
      }
    }
    assertThat(rows).as("The rows of %s", found.group(1)).isNotEmpty();
    return "%s\n| option | meaning | default |\n|---|---|---|\n%s\n%s"
        .formatted(found.group(1), rows, found.group(4));
  }

  private static String row(Flag flag) {
    Setting setting = flag.setting();
    // Only the declaration's own words mark the values that a flag takes.
    String help =
        flag.help()
            .replace(REPEATS, "")
            .replace(Flag.spell(setting.help()), Flag.spell(setting.help("`")));
    String meaning =
        StringUtils.substringBefore(help, DEFAULT) + (flag.help().endsWith(REPEATS) ? REPEATS : "");
    String byDefault = flag.required() ? "required" : StringUtils.substringAfter(help, DEFAULT);
    String option = "`" + (flag.name() + " " + flag.label()).strip() + "`";
    return Stream.of(option, markdown(meaning), markdown(byDefault))
        .map(cell -> cell.isEmpty() ? "" : " " + cell.replace("|", "\\|"))
        .collect(Collectors.joining(" |", "|", " |\n"));
  }

  private static String markdown(String text) {
    return text.replaceAll("--[a-z0-9-]+", "`$0`").replace("*", "\\*").replaceAll("\\.$", "");
  }
}
