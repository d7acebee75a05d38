package dev.stillpoint.cli;

import dev.stillpoint.Setting;

/** How the command line spells a {@link Setting}. */
final class Flags {
  private Flags() {}

  static String of(String key) {
    return "--" + key;
  }

  /** The text with a flag for each setting that it mentions. */
  static String spell(String text) {
    return Setting.spell(text, setting -> of(setting.key()));
  }
}
