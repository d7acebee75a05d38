package dev.stillpoint.features;

import org.jspecify.annotations.Nullable;

/** How a column writes its numbers. A date is a number too: the days since 1970, in UTC. */
public enum Notation {
  /** Digits, with a decimal mark and an exponent at most. */
  PLAIN,
  /** As in $1,000.5 */
  DECIMAL_POINT,
  /** As in 1.000,5 € */
  DECIMAL_COMMA,
  /** Dates that can be read in only one way, such as 2021-04-03. */
  DATE,
  /** As in 04/30/2021 */
  MONTH_FIRST,
  /** As in 30/04/2021 */
  DAY_FIRST;

  public boolean isDate() {
    return this == DATE || this == MONTH_FIRST || this == DAY_FIRST;
  }

  /** Whether some notation reads the cell as a date. */
  public static boolean isAnyDate(@Nullable Object cell) {
    return !Double.isNaN(MONTH_FIRST.read(cell)) || !Double.isNaN(DAY_FIRST.read(cell));
  }

  /** Whether some notation reads the cell as a number. */
  public static boolean isAnyAmount(@Nullable Object cell) {
    return !Double.isNaN(DECIMAL_POINT.read(cell)) || !Double.isNaN(DECIMAL_COMMA.read(cell));
  }

  /** The cell's value in this notation, or NaN. */
  public double read(@Nullable Object cell) {
    if (cell instanceof Number && !isDate()) {
      return Cells.number(cell);
    }
    return switch (this) {
      case PLAIN -> Cells.number(cell);
      case DECIMAL_POINT, DECIMAL_COMMA -> Amounts.read(Cells.text(cell), this == DECIMAL_COMMA);
      case MONTH_FIRST, DAY_FIRST -> Dates.days(cell, this == DAY_FIRST);
      case DATE -> Dates.days(cell, null);
    };
  }

  /** As {@link #read}; or else the value of a cell that leaves no doubt of another notation. */
  public double readAlone(@Nullable Object cell) {
    double value = read(cell);
    if (!Double.isNaN(value)) {
      return value;
    }
    double one = (isDate() ? MONTH_FIRST : DECIMAL_POINT).read(cell);
    double other = (isDate() ? DAY_FIRST : DECIMAL_COMMA).read(cell);
    return Double.isNaN(one) ? other : Double.isNaN(other) || one == other ? one : Double.NaN;
  }
}
