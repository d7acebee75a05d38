package dev.stillpoint.cli.args;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The command that repeats a run, for a POSIX shell. */
public final class CommandText {
  private CommandText() {}

  /** With options by key, as {@link Options#describe} gives them. */
  public static String of(String command, String data, Map<String, Object> options) {
    List<String> words = new ArrayList<>(List.of("stillpoint", command, quote(data)));
    options.forEach(
        (key, value) -> {
          if (value instanceof List<?> several) {
            several.forEach(one -> words.add(flag(key, one)));
          } else {
            words.add(flag(key, value));
          }
        });
    return String.join(" ", words);
  }

  private static String flag(String key, Object value) {
    if (value instanceof Boolean on) {
      return "--" + key + (on ? "" : "=false");
    }
    String text = value.toString();
    return "--" + key + (text.startsWith("-") ? "=" : " ") + quote(text);
  }

  private static String quote(String word) {
    return word.matches("[\\w./:,+@%-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
