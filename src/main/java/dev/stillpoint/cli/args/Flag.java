package dev.stillpoint.cli.args;

import dev.stillpoint.Setting;

/**
 * How the command line offers a setting.
 *
 * @param label what the help calls its value; empty for a switch, which takes none
 */
public record Flag(Setting setting, String label, String help, Kind kind) {
  /** How often a flag may be given. Of any but a repeated one, the last mention counts. */
  public enum Kind {
    OPTIONAL,
    REQUIRED,
    REPEATED
  }

  public static Flag of(Setting setting, String label, String help) {
    return new Flag(setting, label, help, Kind.OPTIONAL);
  }

  public static Flag of(Setting setting, String help) {
    return of(setting, "", help);
  }

  public Flag required() {
    return new Flag(setting, label, help, Kind.REQUIRED);
  }

  /** A second mention adds to a list with commas. */
  public Flag repeated() {
    return new Flag(setting, label, help, Kind.REPEATED);
  }

  public String name() {
    return "--" + setting.key();
  }

  /** The text with a flag for each setting that it mentions. */
  public static String spell(String text) {
    return Setting.spell(text, setting -> "--" + setting.key());
  }
}
