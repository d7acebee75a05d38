package dev.stillpoint.data.parquet;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/** Reads a column that may have several values in a row, row by row. */
final class ParquetArrays {
  private final ParquetValues values;
  private double[] numbers = new double[16];
  private int count;

  ParquetArrays(ParquetValues values) {
    this.values = values;
  }

  /** The values of the next row: none for an empty array, and null for a null one. */
  @Nullable List<@Nullable Object> readRow() {
    List<@Nullable Object> row = new ArrayList<>();
    return readRow(() -> row.add(values.isPresent() ? values.cell(-1) : null)) ? row : null;
  }

  /** The same as numbers, with NaN for any other value. */
  double @Nullable [] readNumbers() {
    count = 0;
    return readRow(this::addNumber) ? Arrays.copyOf(numbers, count) : null;
  }

  private void addNumber() {
    numbers = count == numbers.length ? Arrays.copyOf(numbers, 2 * count) : numbers;
    numbers[count++] = values.isPresent() ? values.readNumber() : Double.NaN;
  }

  /** Has each element of the next row read, and returns whether that row is not null. */
  private boolean readRow(Runnable element) {
    if (!values.startsRow()) {
      throw new ParquetDecodingException("a column starts in the middle of a row");
    }
    boolean absent = values.isNullArray();
    do {
      if (values.isElement()) {
        element.run();
      }
    } while (values.advance());
    return !absent;
  }
}
