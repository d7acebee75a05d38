package dev.stillpoint.input.table;

import dev.stillpoint.input.RowPosition;
import dev.stillpoint.input.RowSource;
import java.util.List;
import java.util.Set;
import org.apache.spark.api.java.JavaRDD;

/** Rows of named cells. */
public interface InputTable {
  /** The input as the user gave it. */
  String name();

  List<String> columns();

  /** The columns that hold MLlib vectors. */
  List<Integer> vectorColumns();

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
