package dev.stillpoint.training;

import java.util.List;

/** Options that the help lists under one heading. */
public record OptionGroup(String heading, List<Option<?>> options) {
  public static OptionGroup of(String heading, Option<?>... options) {
    return new OptionGroup(heading, List.of(options));
  }

  /** The options of several groups, in order. */
  public static List<Option<?>> flatten(List<OptionGroup> groups) {
    return groups.stream().flatMap(group -> group.options().stream()).toList();
  }
}
