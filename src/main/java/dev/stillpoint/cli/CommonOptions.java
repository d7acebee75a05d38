package dev.stillpoint.cli;

import dev.stillpoint.training.Option;
import dev.stillpoint.training.OptionGroup;
import dev.stillpoint.training.Values;
import java.util.List;

/** The options that every command takes. */
final class CommonOptions {
  static final Option<String> CONFIG =
      Option.of(
          "config",
          "FILE",
          Values::nonEmpty,
          "A HOCON file that holds any of these options, without the dashes. Flags win.");
  static final Option<Boolean> JSON =
      Option.flag("json", "Print the result on standard output as one JSON object.");
  static final Option<String> MASTER =
      Option.of(
          "master",
          "URL",
          Values::nonEmpty,
          "Spark's master. Default: local[*], unless spark-submit set one.");
  static final Option<List<String>> CONF =
      Option.of(
              "conf",
              "KEY=VALUE",
              Values.listOf(CommonOptions::property),
              "A Spark property. May be repeated.")
          .repeated();
  static final Option<Boolean> VERBOSE =
      Option.flag("verbose", "Show Spark's log, and the stack trace of a failure.");

  static final OptionGroup ALL = OptionGroup.of("General", CONFIG, JSON, MASTER, CONF, VERBOSE);

  private CommonOptions() {}

  private static String property(String text) {
    if (text.indexOf('=') < 1) {
      throw Values.expected("KEY=VALUE, such as spark.executor.memory=4g", text);
    }
    return text;
  }
}
