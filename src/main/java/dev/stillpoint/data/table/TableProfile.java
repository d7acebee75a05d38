package dev.stillpoint.data.table;

import dev.stillpoint.InputException;
import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.cluster.spark.SparkInternals;
import dev.stillpoint.data.input.InputFault;
import dev.stillpoint.data.input.InputLimits;
import dev.stillpoint.data.input.RowHash;
import dev.stillpoint.data.table.ColumnProfile.Plan;
import dev.stillpoint.data.table.InputColumn.Shape;
import dev.stillpoint.model.Labels;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.Function;
import org.jspecify.annotations.Nullable;

/** The profiles of a table's columns, within a bounded amount of memory. */
final class TableProfile implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Five standard errors of the count of values below all. */
  private static final double NEARLY_ALL = 0.98;

  /** The most values that are collected at once, and that all partitions together send back. */
  private static final long MOST_HELD = 3L * InputLimits.CATEGORIES;

  private static final long MOST_SENT = 16L * InputLimits.CATEGORIES;

  /** Of the heap, for each value that is collected. */
  private static final long BYTES_A_VALUE = 512;

  private final ColumnProfile[] columns;
  private final boolean hashing;
  private final long room;
  private final LabelCopies copies;
  private long rows;
  private boolean counted = true;

  /** Whether the values were more than the limit. */
  private boolean crowded;

  private @Nullable InputFault fault;

  private TableProfile(List<Plan> plans, boolean hashing, long room, LabelCopies copies) {
    this.room = room;
    this.copies = copies;
    this.columns = plans.stream().map(ColumnProfile::new).toArray(ColumnProfile[]::new);
    this.hashing = hashing;
  }

  /** Reads the given columns of the whole table. Each task stops at its first fault. */
  static TableProfile of(
      WeightedTable table,
      Labels.Kind kind,
      List<Integer> columns,
      List<Plan> plans,
      boolean hashing) {
    int label = table.roles().label();
    List<Integer> cells =
        label == ColumnRoles.NONE
            ? List.of()
            : columns.stream().filter(c -> table.table().shapeOf(c) == Shape.CELL).toList();
    int[] places = columns.stream().mapToInt(Integer::intValue).toArray();
    int[] hashed =
        plans.stream().anyMatch(Plan::namedLikeId) ? ArrayUtils.add(places, label) : new int[0];
    JavaRDD<CellCursor> cursors = table.cursors();
    long room = room(cursors);
    Function<CellCursor, TableProfile> read =
        cursor ->
            new TableProfile(plans, hashing, room, new LabelCopies(label, kind, cells))
                .read(cursor, places, hashed);
    return Rdds.reduce(cursors.map(read), TableProfile::merge);
  }

  /** How many values a profile may hold, to spare {@link CommonValues} its passes. */
  private static long room(JavaRDD<?> rows) {
    long heap = Runtime.getRuntime().maxMemory();
    if (!rows.context().isLocal()) {
      heap = Math.min(heap, SparkInternals.executorMemory(rows.context()));
    }
    long sent = Math.min(MOST_SENT, heap / BYTES_A_VALUE);
    return Math.min(MOST_HELD, sent / Math.max(1, rows.getNumPartitions()));
  }

  private TableProfile read(CellCursor cursor, int[] places, int[] hashed) {
    KnownCells known = new KnownCells();
    try {
      while (cursor.advance()) {
        double weight = cursor.weight();
        long rowHash = hashed.length > 0 && hasOpenIds() ? hash(cursor, hashed) : 0;
        boolean grown = false;
        for (int c = 0; c < places.length; c++) {
          if (!known.add(cursor.code(places[c]), weight)) {
            columns[c].add(cursor, places[c], rowHash, known);
            grown = true;
          }
        }
        copies.add(cursor);
        rows++;
        counted &= weight == Math.rint(weight);
        if (grown) {
          trim();
        }
      }
    } catch (InputException e) {
      fault = new InputFault(cursor.position(), e);
    }
    known.flush();
    return this;
  }

  private boolean hasOpenIds() {
    for (ColumnProfile column : columns) {
      if (column.values().needsRowHash()) {
        return true;
      }
    }
    return false;
  }

  private static long hash(CellCursor row, int[] columns) {
    long hash = 0;
    for (int column : columns) {
      double number = row.number(column);
      Object[] cell = {Double.isNaN(number) ? row.cell(column) : number};
      hash = RowHash.mix(hash + Arrays.deepHashCode(cell));
    }
    return hash;
  }

  private TableProfile merge(TableProfile other) {
    for (int c = 0; c < columns.length; c++) {
      columns[c].merge(other.columns[c]);
    }
    copies.merge(other.copies);
    rows += other.rows;
    counted &= other.counted;
    if (other.fault != null) {
      fault = fault == null ? other.fault : fault.earlier(other.fault);
    }
    crowded |= other.crowded;
    trim();
    return this;
  }

  /**
   * Drops the values of the largest columns until the rest are within the limit, or within the room
   * if it is larger. Ids, numbers and hashed columns do not need them, and for others {@link
   * CommonValues} finds them again.
   */
  private void trim() {
    long size = 0;
    for (ColumnProfile column : columns) {
      ValueWeights values = column.values();
      if (hashing && values.hasRepeats() && !column.hasOnlyBooleans() && values.isInUse()) {
        values.drop(false);
      }
      size += values.size();
    }
    while (size > InputLimits.CATEGORIES) {
      crowded = true;
      ColumnProfile largest =
          Collections.max(List.of(columns), Comparator.comparingLong(c -> c.values().size()));
      if (size <= room && largest.values().hasRepeats()) {
        return;
      }
      size -= largest.values().size();
      largest.values().drop(true);
    }
  }

  ColumnProfile column(int c) {
    return columns[c];
  }

  /** Whether one of its columns has a value for each row, as an id has. */
  boolean isDistinct(ColumnProfile column) {
    // Which repeats are seen before values are dropped depends on the partitions. A count does not.
    boolean repeats =
        (crowded && column.isText())
            ? column.values().areFewerThan(NEARLY_ALL * (double) (rows - column.gapRows()))
            : column.values().hasRepeats();
    return !repeats && column.mayBeId(counted);
  }

  /** Whether the table's column at this place is the label under other names. */
  boolean isLabelCopy(int place) {
    return copies.isCopy(place);
  }

  long rows() {
    return rows;
  }

  /** Whether every weight is a whole number, and so a count of rows. */
  boolean isCounted() {
    return counted;
  }

  /** The first fault that stopped a task. */
  @Nullable InputFault fault() {
    return fault;
  }
}
