package dev.stillpoint.cli.args;

import java.util.List;

/** Flags that the help lists under one heading. */
public record Section(String heading, List<Flag> flags) {
  public static Section of(String heading, Flag... flags) {
    return new Section(heading, List.of(flags));
  }
}
