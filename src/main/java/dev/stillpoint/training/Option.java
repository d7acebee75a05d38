package dev.stillpoint.training;

import dev.stillpoint.InputException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A setting, under the one name that it has as a flag, as a configuration key and in a summary.
 *
 * @param name the name without dashes in front, such as {@code batch-size}
 * @param label what the help calls its value; empty for a flag, which takes none
 * @param fallback the text that stands for it when it is not given, if that is a constant
 * @param parser reads a value, or throws an {@link InputException} that says what it expects; see
 *     {@link Values}. Equal values must have equal {@link Values#text}.
 * @param repeatable whether a second mention adds to a comma-separated list
 */
public record Option<T>(
    String name,
    String label,
    String help,
    @Nullable String fallback,
    Function<String, T> parser,
    boolean repeatable) {

  public static <T> Option<T> of(
      String name, String label, Function<String, T> parser, String help) {
    return new Option<>(name, label, help, null, parser, false);
  }

  public static Option<Boolean> flag(String name, String help) {
    return of(name, "", Values::bool, help).byDefault("false");
  }

  public Option<T> byDefault(String text) {
    return new Option<>(name, label, help, text, parser, repeatable);
  }

  public Option<T> repeated() {
    return new Option<>(name, label, help, fallback, parser, true);
  }

  public boolean isFlag() {
    return label.isEmpty();
  }

  /** Reads a value; a fault names this option. */
  public T parse(String text) {
    try {
      return parser.apply(text);
    } catch (InputException e) {
      throw new InputException(this + ": " + e.getMessage(), e);
    }
  }

  /** The option as users type it. */
  @Override
  public String toString() {
    return "--" + name;
  }
}
