package dev.stillpoint.training;

import dev.stillpoint.CsvOutput;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A table of numbers that grows by a row at each measurement. NaN marks what does not apply. */
public final class Trace {
  public static final String STEP = "step";

  /** Which of a study's settings a row belongs to, from 1. Like the step, it is a whole number. */
  public static final String COMBINATION = "combination";

  private final List<String> columns;
  private final List<double[]> rows = new ArrayList<>();

  public Trace(List<String> columns) {
    this.columns = List.copyOf(columns);
  }

  public List<String> columns() {
    return columns;
  }

  public int size() {
    return rows.size();
  }

  public void add(double... row) {
    if (row.length != columns.size()) {
      throw new IllegalArgumentException(row.length + " values for the columns " + columns);
    }
    rows.add(row.clone());
  }

  /** A cell; NaN if the trace has no such column. */
  public double get(int row, String column) {
    int index = columns.indexOf(column);
    return index < 0 ? Double.NaN : rows.get(row)[index];
  }

  /** A column from top to bottom; all NaN if the trace has none of this name. */
  public double[] column(String name) {
    int index = columns.indexOf(name);
    return rows.stream().mapToDouble(row -> index < 0 ? Double.NaN : row[index]).toArray();
  }

  /** Writes the header, then all rows. */
  public void write(CsvOutput csv) throws IOException {
    csv.row(columns);
    writeFrom(0, csv);
  }

  /** Writes the rows from this one on. */
  public void writeFrom(int first, CsvOutput csv) throws IOException {
    for (double[] row : rows.subList(first, rows.size())) {
      List<Object> cells = new ArrayList<>();
      for (int c = 0; c < row.length; c++) {
        if (columns.get(c).equals(STEP) || columns.get(c).equals(COMBINATION)) {
          cells.add((long) row[c]);
        } else {
          cells.add(row[c]);
        }
      }
      csv.row(cells);
    }
  }

  public void save(DataOutput out) throws IOException {
    out.writeInt(columns.size());
    for (String column : columns) {
      out.writeUTF(column);
    }
    out.writeInt(rows.size());
    for (double[] row : rows) {
      for (double value : row) {
        out.writeDouble(value);
      }
    }
  }

  /** Replaces the rows. Columns are matched by name, so a later release may have more of them. */
  public void restore(DataInput in) throws IOException {
    List<String> stored = new ArrayList<>();
    for (int c = in.readInt(); c > 0; c--) {
      stored.add(in.readUTF());
    }
    rows.clear();
    double[] values = new double[stored.size()];
    for (int r = in.readInt(); r > 0; r--) {
      for (int c = 0; c < values.length; c++) {
        values[c] = in.readDouble();
      }
      rows.add(
          columns.stream()
              .mapToInt(stored::indexOf)
              .mapToDouble(c -> c < 0 ? Double.NaN : values[c])
              .toArray());
    }
  }
}
