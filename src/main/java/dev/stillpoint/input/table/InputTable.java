package dev.stillpoint.input.table;

import dev.stillpoint.input.RowPosition;
import dev.stillpoint.input.RowSource;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;

/** Rows of named cells. */
public interface InputTable {
  /** What a column's cells are, where they are not null. */
  enum Shape {
    /** A number, a text, a date or a time. */
    CELL,
    /** An MLlib vector. */
    VECTOR,
    /** A {@code double[]}, with NaN for a gap. */
    NUMBERS,
    /** A list of texts. */
    TEXTS
  }

  /** The input as the user gave it. */
  String name();

  List<String> columns();

  default Shape shapeOf(int column) {
    return Shape.CELL;
  }

  /** The names that a column's metadata gives to the positions of its vectors, or none. */
  default List<String> namesOf(int column) {
    return List.of();
  }

  /** The columns that hold MLlib vectors. */
  default List<Integer> vectorColumns() {
    return IntStream.range(0, columns().size())
        .filter(c -> shapeOf(c) == Shape.VECTOR)
        .boxed()
        .toList();
  }

  /** The SQL type to which a column's text can be cast back without loss. */
  default String typeOf(int column) {
    return "string";
  }

  /** One cursor in each partition. Only the given columns need be readable. */
  JavaRDD<CellCursor> cursors(Set<Integer> used);

  RowSource.Layout layout();

  List<String> notes();

  /** The notes that only a read of all the rows can show. */
  default List<String> findings() {
    return List.of();
  }

  /** The file and the line or row. */
  String locate(RowPosition position);
}
