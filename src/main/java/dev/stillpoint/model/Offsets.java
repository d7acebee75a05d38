package dev.stillpoint.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.stillpoint.InputException;
import dev.stillpoint.model.features.CellRules;
import dev.stillpoint.model.features.Cells;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns that are added to a model's output, in training and in scoring.
 *
 * @param offset added as it is
 * @param exposure added as its logarithm, so that 0 gives the prediction 0
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Offsets(@Nullable String offset, @Nullable String exposure) implements Serializable {
  public static final Offsets NONE = new Offsets(null, null);

  public List<String> names() {
    return Stream.of(offset, exposure).filter(Objects::nonNull).toList();
  }

  public boolean isNone() {
    return offset == null && exposure == null;
  }

  /** The sum for a row, given each column's cell. */
  public double sum(Function<String, @Nullable Object> cells) {
    return (offset == null ? 0 : term(offset, cells.apply(offset), false))
        + (exposure == null ? 0 : term(exposure, cells.apply(exposure), true));
  }

  private static double term(String column, @Nullable Object cell, boolean logarithm) {
    double number = CellRules.anyAmount(cell);
    double term = logarithm ? StrictMath.log(number) : number;
    if (!Double.isFinite(term) && number != 0) {
      throw new InputException(
          "Column %s is the model's %s, not %s."
              .formatted(
                  Cells.quote(column),
                  logarithm
                      ? "exposure, and takes a number from 0 up"
                      : "offset, and takes a finite number",
                  Cells.isGap(cell) ? "a missing value" : Cells.quote(cell)));
    }
    return term;
  }
}
