package dev.stillpoint.run.options;

import dev.stillpoint.OptionText;
import org.apache.commons.lang3.math.NumberUtils;

/** The strength of the penalty on a column: lambda times n. */
public record Strength(String column, double value) {
  /** From COLUMN=S. */
  public static Strength parse(String text) {
    int at = text.lastIndexOf('=');
    double value = at < 1 ? 0 : NumberUtils.toDouble(text.substring(at + 1));
    if (!(value > 0 && Double.isFinite(value))) {
      throw OptionText.expected("a column and a number above 0, as in city=20", text);
    }
    return new Strength(text.substring(0, at), value);
  }

  @Override
  public String toString() {
    return column + "=" + value;
  }
}
