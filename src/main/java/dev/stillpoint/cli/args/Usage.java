package dev.stillpoint.cli.args;

import dev.stillpoint.Options;
import dev.stillpoint.Setting;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a command takes.
 *
 * @param synopsis what follows the name in the usage line, such as {@code DATA --out DIR [options]}
 * @param example the arguments of a typical call
 * @param defaults the records that its flags fill in
 */
public record Usage(
    String name,
    String synopsis,
    String purpose,
    String example,
    List<Options<?>> defaults,
    List<Flags.Section> sections) {
  /** Adds what every command takes. */
  public Usage {
    defaults = Stream.concat(defaults.stream(), Stream.of(GeneralOptions.DEFAULTS)).toList();
    sections = Stream.concat(sections.stream(), Stream.of(Flags.GENERAL)).toList();
  }

  boolean takesData() {
    return synopsis.startsWith("DATA");
  }

  public List<Flag> flags() {
    return sections.stream().flatMap(section -> section.flags().stream()).toList();
  }

  public boolean offers(Setting setting) {
    return flags().stream().anyMatch(flag -> flag.setting() == setting);
  }

  /** The defaults of the record that holds a setting. */
  Options<?> holder(Setting setting) {
    return defaults.stream().filter(options -> options.holds(setting)).findFirst().orElseThrow();
  }
}
