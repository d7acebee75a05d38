package dev.stillpoint.training;

import dev.stillpoint.InputException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The values of some {@link Option}s, held as text and by name. Immutable. */
public final class Options {
  public static final Options NONE = new Options(Map.of());

  private final Map<String, String> texts;

  private Options(Map<String, String> texts) {
    this.texts = texts;
  }

  /** A copy in which the option has this value, given as itself or as text. Checks the value. */
  public Options with(Option<?> option, Object value) {
    Map<String, String> copy = new LinkedHashMap<>(texts);
    copy.put(option.name(), Values.text(value));
    Options result = new Options(copy);
    result.get(option);
    return result;
  }

  /** As {@link #with}, unless the option has been given. */
  public Options withDefault(Option<?> option, Object value) {
    return has(option) ? this : with(option, value);
  }

  public Options without(Option<?> option) {
    Map<String, String> copy = new LinkedHashMap<>(texts);
    copy.remove(option.name());
    return new Options(copy);
  }

  public Collection<String> texts() {
    return texts.values();
  }

  /** Whether the option has been given; its fallback does not count. */
  public boolean has(Option<?> option) {
    return texts.containsKey(option.name());
  }

  /** The value given, else the option's fallback, else nothing. */
  public <T> Optional<T> find(Option<T> option) {
    return Optional.ofNullable(texts.getOrDefault(option.name(), option.fallback()))
        .map(option::parse);
  }

  /** The value of an option that is required or has a fallback. */
  public <T> T get(Option<T> option) {
    return find(option)
        .orElseThrow(() -> new InputException(option + " " + option.label() + " is required."));
  }

  /**
   * The values of those of these options that have one, by name, ready for JSON and for comparison:
   * numbers and flags as such, all else as the text that {@link #with} reads back.
   */
  public Map<String, Object> describe(Collection<? extends Option<?>> options) {
    Map<String, Object> values = new LinkedHashMap<>();
    for (Option<?> option : options) {
      find(option).ifPresent(value -> values.put(option.name(), plain(value)));
    }
    return values;
  }

  private static Object plain(Object value) {
    return value instanceof Number || value instanceof Boolean ? value : Values.text(value);
  }
}
