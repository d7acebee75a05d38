package dev.stillpoint.data.csv;

import dev.stillpoint.InputException;
import dev.stillpoint.data.cells.BatchReader;
import dev.stillpoint.data.files.TableColumns;
import dev.stillpoint.data.input.Phrases;
import dev.stillpoint.data.input.RowPosition;
import dev.stillpoint.data.text.Lines;
import dev.stillpoint.model.features.Cells;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Parses the rows of delimited files, whose columns are matched by name to the table's. */
final class CsvBatches extends BatchReader {
  private final Lines lines;
  private final List<CsvLayout> layouts;
  private final TableColumns table;
  private final int[] columns;
  private final int[] fieldOf;
  private final @Nullable String[] fromFolders;
  private final Map<CsvDialect, CsvFields> byDialect = new HashMap<>();
  private @Nullable CsvFields fields;
  private ToDoubleFunction<String> numbers = Cells::number;
  private int file = -1;
  private long offset;
  private boolean inRecord;

  /**
   * Takes pieces that start and end between records, and each file's layout.
   *
   * @param columns the places among the table's of the columns to read
   */
  CsvBatches(Lines lines, List<CsvLayout> layouts, TableColumns table, int[] columns) {
    super(columns.length);
    this.lines = lines;
    this.layouts = layouts;
    this.table = table;
    this.columns = columns;
    fieldOf = new int[columns.length];
    fromFolders = new String[columns.length];
  }

  @Override
  protected RowPosition position() {
    return inRecord ? new RowPosition(file, offset) : lines.position();
  }

  @Override
  protected boolean read() {
    inRecord = false;
    if (!lines.advance()) {
      return false;
    }
    CsvLayout layout = layouts.get(lines.file());
    offset = lines.offset();
    if (offset < layout.dataStart() || offset >= layout.dataEnd()) {
      return true;
    }
    if (fields == null || lines.file() != file) {
      file = lines.file();
      fields = byDialect.computeIfAbsent(layout.dialect(), CsvFields::new);
      numbers = layout::number;
      coder.readNumbers(numbers, layout.decimalComma());
      Arrays.setAll(fieldOf, c -> table.field(file, columns[c]));
      Arrays.setAll(fromFolders, c -> table.fromFolder(file, columns[c]));
    }
    inRecord = true;
    fields.read(lines);
    if (!fields.isBlankFrom(0)) {
      checkWidth(fields, layout);
      addRow(fields);
    }
    return true;
  }

  private void addRow(CsvFields row) {
    coder.expect(1);
    int first = nextRow();
    for (int c = 0; c < fieldOf.length; c++) {
      int field = fieldOf[c];
      if (field >= 0) {
        coder.text(first + c, c, row.bytes(), row.from(field), row.to(field));
      } else {
        addAbsent(first + c, c);
      }
    }
    endRow(file, offset, fieldOf.length);
  }

  /** A folder's name has a decimal point, whatever its files have. */
  private void addAbsent(int at, int column) {
    coder.readNumbers(Cells::number, false);
    coder.cell(at, column, fromFolders[column]);
    coder.readNumbers(numbers, layouts.get(file).decimalComma());
  }

  private static void checkWidth(CsvFields row, CsvLayout layout) {
    int expected = layout.columns().size();
    int count = row.count();
    boolean padded = count > expected && count <= layout.widest() && row.isBlankFrom(expected);
    if (count != expected && !padded) {
      String advice =
          count > expected
              ? "Put quotes around a cell that holds the separator, and name every column."
              : "Complete or delete the row; at the end of a file, it may be truncated.";
      throw new InputException(
          "the row has %s, %s %s. %s"
              .formatted(
                  Phrases.count(count, "field"),
                  layout.dataStart() > 0 ? "the header has" : "most have",
                  expected,
                  advice));
    }
  }
}
