package dev.stillpoint.data;

import dev.stillpoint.InputException;
import dev.stillpoint.model.Cells;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The rows of delimited files, whose columns are matched by name to the table's. */
final class CsvCursor implements CellCursor {
  private final Lines lines;
  private final List<String> columns;
  private final CsvLayout[] layouts;
  private final Map<Character, CsvRecords> records = new HashMap<>();
  private final int[] fieldOf;
  private String[] fields = {};
  private int file = -1;
  private long offset;
  private boolean inRecord;

  /** Takes each file's layout, and pieces that start and end between records. */
  CsvCursor(Lines lines, List<String> columns, CsvLayout[] layouts) {
    this.lines = lines;
    this.columns = columns;
    this.layouts = layouts;
    fieldOf = new int[columns.size()];
  }

  @Override
  public Position position() {
    return inRecord ? new Position(file, offset) : new Position(lines.file(), lines.offset());
  }

  @Override
  public boolean advance() {
    inRecord = false;
    while (lines.advance()) {
      if (lines.file() != file) {
        file = lines.file();
        matchColumns(layouts[file].columns());
      }
      offset = lines.offset();
      if (offset >= layouts[file].dataStart()) {
        inRecord = true;
        fields = records.computeIfAbsent(layouts[file].separator(), CsvRecords::new).read(lines);
        if (!CsvRecords.isEmpty(fields)) {
          checkWidth(layouts[file]);
          return true;
        }
        inRecord = false;
      }
    }
    return false;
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
              .formatted(Words.count(fields.length, "field"), expected, advice));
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
    return layouts[file].number(cell(column));
  }
}
