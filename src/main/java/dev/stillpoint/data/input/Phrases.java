package dev.stillpoint.data.input;

import dev.stillpoint.model.features.Cells;
import java.util.List;
import java.util.stream.Collectors;

/** Phrases for notes and errors. */
public final class Phrases {
  private static final int MOST_LISTED = 40;

  private Phrases() {}

  /** The names in quotes, cut short if there are many. */
  public static String list(List<String> names) {
    return join(names.stream().map(Cells::quote).toList());
  }

  public static String join(List<String> phrases) {
    String shown = phrases.stream().limit(MOST_LISTED).collect(Collectors.joining(", "));
    int more = phrases.size() - MOST_LISTED;
    return more > 0 ? shown + " and " + more + " more" : shown;
  }

  /** Such as "1 row" or "2 rows". */
  public static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }
}
