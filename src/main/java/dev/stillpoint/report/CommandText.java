package dev.stillpoint.report;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;

/** The command that repeats a run, for a POSIX shell. */
final class CommandText {
  private CommandText() {}

  /** The options as given, and the partition count, on which the last digits depend. */
  static String of(JsonNode summary) {
    List<String> words =
        new ArrayList<>(
            List.of(
                "submit-scripts/stillpoint",
                summary.path("command").asText(),
                quote(summary.path("data").asText())));
    JsonNode given = summary.path("given");
    given.fieldNames().forEachRemaining(name -> addOption(words, name, given.path(name)));
    if (!given.has("partitions")) {
      addOption(words, "partitions", summary.path("options").path("partitions"));
    }
    return String.join(" ", words);
  }

  private static void addOption(List<String> words, String name, JsonNode value) {
    if (!value.isBoolean()) {
      words.add("--" + name + (value.asText().startsWith("-") ? "=" : " ") + quote(value.asText()));
    } else {
      words.add("--" + name + (value.booleanValue() ? "" : "=false"));
    }
  }

  private static String quote(String word) {
    return word.matches("[\\w./:,+@%-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
