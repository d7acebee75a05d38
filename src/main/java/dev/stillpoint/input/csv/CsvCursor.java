package dev.stillpoint.input.csv;

import dev.stillpoint.InputException;
import dev.stillpoint.features.Cells;
import dev.stillpoint.input.InputFault;
import dev.stillpoint.input.Phrases;
import dev.stillpoint.input.RowPosition;
import dev.stillpoint.input.table.CellCursor;
import java.util.Arrays;
import java.util.List;

/** The rows of delimited files, whose columns are matched by name to the table's. */
final class CsvCursor implements CellCursor {
  private final CsvRows rows;
  private final List<String> columns;
  private final CsvLayout[] layouts;
  private final int[] fieldOf;
  private String[] fields = {};
  private double[] numbers = {};
  private int file = -1;
  private RowPosition position = new RowPosition(0, 0);

  CsvCursor(CsvRows rows, List<String> columns, CsvLayout[] layouts) {
    this.rows = rows;
    this.columns = columns;
    this.layouts = layouts;
    fieldOf = new int[columns.size()];
  }

  @Override
  public RowPosition position() {
    return position;
  }

  @Override
  public boolean advance() {
    CsvRow row = rows.next();
    if (row == null) {
      InputFault fault = rows.fault();
      if (fault != null) {
        position = fault.position();
        throw new InputException(fault.cause());
      }
      return false;
    }
    position = row.position();
    fields = row.fields();
    numbers = row.numbers();
    if (position.file() != file) {
      file = position.file();
      matchColumns(layouts[file].columns());
    }
    checkWidth(layouts[file]);
    return true;
  }

  private void matchColumns(List<String> own) {
    boolean same = own.equals(columns);
    Arrays.setAll(fieldOf, c -> same ? c : Cells.find(own, columns.get(c)));
  }

  private void checkWidth(CsvLayout layout) {
    int expected = layout.columns().size();
    boolean padded =
        fields.length > expected
            && fields.length <= layout.widest()
            && CsvRecords.isEmpty(Arrays.copyOfRange(fields, expected, fields.length));
    if (fields.length != expected && !padded) {
      String advice =
          fields.length > expected
              ? "Put quotes around a cell that holds the separator, and name every column."
              : "Complete or delete the row; at the end of a file, it may be truncated.";
      throw new InputException(
          "the row has %s, the header has %s. %s"
              .formatted(Phrases.count(fields.length, "field"), expected, advice));
    }
  }

  @Override
  public String cell(int column) {
    if (fieldOf[column] < 0) {
      throw new InputException(
          "this file has no column %s, unlike the first. Give every file the same header."
              .formatted(Cells.quote(columns.get(column))));
    }
    return fields[fieldOf[column]];
  }

  @Override
  public double number(int column) {
    String cell = cell(column);
    return numbers.length > 0 ? numbers[fieldOf[column]] : layouts[file].number(cell);
  }
}
