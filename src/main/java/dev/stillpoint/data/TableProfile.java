package dev.stillpoint.data;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import dev.stillpoint.InputException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** The profiles of a table's columns, within a bounded amount of memory. */
@DefaultSerializer(JavaSerializer.class)
final class TableProfile implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ColumnProfile[] columns;
  private final boolean hashing;
  private long rows;
  private @Nullable Fault fault;

  private TableProfile(List<ColumnProfile.Collect> collect, boolean hashing) {
    this.columns = collect.stream().map(ColumnProfile::new).toArray(ColumnProfile[]::new);
    this.hashing = hashing;
  }

  /** Reads the given columns of the whole table. Each task stops at its first fault. */
  static TableProfile of(
      Table table, List<Integer> columns, List<ColumnProfile.Collect> collect, boolean hashing) {
    int[] places = columns.stream().mapToInt(Integer::intValue).toArray();
    JavaRDD<CellCursor> cursors = table.cursors(Set.copyOf(columns));
    return Jobs.run(
        cursors.context(),
        () ->
            cursors
                .map(cursor -> new TableProfile(collect, hashing).read(cursor, places))
                .treeAggregate(
                    new TableProfile(collect, hashing), TableProfile::merge, TableProfile::merge));
  }

  private TableProfile read(CellCursor cursor, int[] places) {
    try {
      boolean withinLimit = true;
      while (withinLimit && cursor.advance()) {
        for (int c = 0; c < places.length; c++) {
          columns[c].add(cursor, places[c]);
        }
        rows++;
        withinLimit = trim();
      }
    } catch (InputException e) {
      fault = new Fault(cursor.position(), String.valueOf(e.getMessage()));
    }
    return this;
  }

  private TableProfile merge(TableProfile other) {
    for (int c = 0; c < columns.length; c++) {
      columns[c].merge(other.columns[c]);
    }
    rows += other.rows;
    if (fault == null
        || (other.fault != null && other.fault.position().compareTo(fault.position()) < 0)) {
      fault = other.fault;
    }
    trim();
    return this;
  }

  /**
   * Forgets the largest columns until the rest are within the limit. That is harmless for ids,
   * numbers and hashed columns; if it hits categories, it returns false.
   */
  private boolean trim() {
    long size = 0;
    for (ColumnProfile column : columns) {
      if (hashing && column.isRepeated() && !column.isForgotten()) {
        column.forget();
      }
      size += column.size();
    }
    boolean harmless = true;
    while (size > Limits.CATEGORIES) {
      ColumnProfile largest =
          Arrays.stream(columns).max(Comparator.comparingLong(ColumnProfile::size)).orElseThrow();
      size -= largest.size();
      largest.forget();
      harmless &= !(largest.isText() && largest.isRepeated());
    }
    return harmless;
  }

  ColumnProfile column(int c) {
    return columns[c];
  }

  long rows() {
    return rows;
  }

  /** The first fault that stopped a task. */
  @Nullable Fault fault() {
    return fault;
  }
}
