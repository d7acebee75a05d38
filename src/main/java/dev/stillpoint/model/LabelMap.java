package dev.stillpoint.model;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Replaces labels by others, as rules of the form FROM=TO say. */
public final class LabelMap {
  private final Labels.Kind kind;
  private final Map<String, String> byKey = new HashMap<>();

  /**
   * Labels such as {@code <=50K} hold an equals sign themselves. So a rule is cut at each of its
   * signs, and the cut counts that leaves a label on the left. Of two rules for a label, the first
   * wins.
   */
  public LabelMap(List<String> rules, Labels.Kind kind) {
    this.kind = kind;
    for (String rule : rules) {
      for (int at = rule.indexOf('='); at >= 0; at = rule.indexOf('=', at + 1)) {
        String to = rule.substring(at + 1).strip();
        if (!to.isEmpty()) {
          byKey.putIfAbsent(kind.key(rule.substring(0, at)), to);
        }
      }
    }
  }

  public String apply(String label) {
    return byKey.isEmpty() ? label : byKey.getOrDefault(kind.key(label), label);
  }
}
