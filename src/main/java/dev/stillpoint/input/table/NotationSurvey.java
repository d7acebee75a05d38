package dev.stillpoint.input.table;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import dev.stillpoint.InputException;
import dev.stillpoint.features.Amounts;
import dev.stillpoint.features.Cells;
import dev.stillpoint.features.Notation;
import dev.stillpoint.spark.Jobs;
import java.io.Serializable;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * Finds out how a table writes its numbers and dates. Alone, 1,000 and 03/04/2021 can each be read
 * in two ways. A cell with only one reading, such as 999.5 or 30/04/2021, decides for its column;
 * failing that, for the table's other columns too.
 */
@DefaultSerializer(JavaSerializer.class)
final class NotationSurvey implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Whoever writes these currencies before the number marks thousands with a comma. */
  private static final Pattern DOLLARS = Pattern.compile("[-(]?[$£¥₹].*,.*");

  /** What a column's cells show of two rival notations. */
  private static final class Evidence implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Notation usual;
    private final Notation rival;
    private final EnumSet<Notation> proven = EnumSet.noneOf(Notation.class);

    /** The first in text order of the cells that the two read differently, if there is one. */
    private final TreeSet<String> disputed = new TreeSet<>();

    private long cells;

    Evidence(Notation usual, Notation rival) {
      this.usual = usual;
      this.rival = rival;
    }

    /** Returns whether either notation reads the cell. */
    boolean add(String cell) {
      double one = usual.read(cell);
      double other = rival.read(cell);
      if (Double.isNaN(one) && Double.isNaN(other)) {
        return false;
      } else if (Double.isNaN(one) || Double.isNaN(other)) {
        proven.add(Double.isNaN(one) ? rival : usual);
      }
      if (one != other) {
        dispute(cell.strip());
      }
      cells++;
      return true;
    }

    void merge(Evidence other) {
      proven.addAll(other.proven);
      other.disputed.forEach(this::dispute);
      cells += other.cells;
    }

    private void dispute(String cell) {
      if (disputed.add(cell) && disputed.size() > 1) {
        disputed.pollLast();
      }
    }

    boolean matters() {
      return !disputed.isEmpty();
    }

    /** Null if the column contradicts itself, or nothing settles a doubt. */
    @Nullable Notation decide(Evidence table, @Nullable Notation trained) {
      if (!proven.isEmpty()) {
        return proven.size() == 1 ? proven.iterator().next() : null;
      } else if (table.proven.size() == 1) {
        return table.proven.iterator().next();
      }
      return trained == usual || trained == rival ? trained : matters() ? null : usual;
    }
  }

  private static final class Column implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Evidence amounts = new Evidence(Notation.DECIMAL_POINT, Notation.DECIMAL_COMMA);
    private final Evidence dates = new Evidence(Notation.MONTH_FIRST, Notation.DAY_FIRST);
    private final TreeSet<String> units = new TreeSet<>();

    /** The longest amount that is no plain number, or empty. */
    private String example = "";

    void add(CellCursor row, int column) {
      boolean plain = !Double.isNaN(row.number(column));
      if (plain && !amounts.proven.isEmpty()) {
        amounts.cells++;
      } else if (row.cell(column) instanceof String cell) {
        if (plain && cell.indexOf('.') < 0 && cell.indexOf(',') < 0) {
          amounts.cells++;
        } else if (!amounts.add(cell)) {
          dates.add(cell);
        } else if (!plain) {
          units.add(Amounts.unit(cell));
          keep(cell.strip());
        }
      }
    }

    private void keep(String amount) {
      int longer = amount.length() - example.length();
      example = longer > 0 || (longer == 0 && amount.compareTo(example) < 0) ? amount : example;
    }

    /** Whether its only marks, as in 1.200, are those of thousands in this notation. */
    boolean isMisreadAsPlain(Notation notation) {
      String thousands = notation == Notation.DECIMAL_POINT ? "," : ".";
      return amounts.proven.isEmpty()
          && amounts.matters()
          && amounts.disputed.first().contains(thousands);
    }

    void merge(Column other) {
      amounts.merge(other.amounts);
      dates.merge(other.dates);
      units.addAll(other.units);
      keep(other.example);
    }
  }

  private final HashMap<Integer, Column> columns = new HashMap<>();

  private NotationSurvey(int[] places) {
    for (int place : places) {
      columns.put(place, new Column());
    }
  }

  /**
   * Reads the whole table, and gives the notation of each column that is not plain and leaves no
   * doubt.
   *
   * @param expected the columns to look at, each with its notation in training; null to be learnt
   */
  static Map<Integer, Notation> of(
      WeightedTable rows, Map<Integer, @Nullable Notation> expected, List<String> notes) {
    int[] places = expected.keySet().stream().mapToInt(Integer::intValue).sorted().toArray();
    JavaRDD<CellCursor> cursors = rows.cursors();
    NotationSurvey survey =
        Jobs.run(
            cursors.context(),
            () ->
                cursors
                    .map(cursor -> new NotationSurvey(places).read(cursor, places))
                    .fold(new NotationSurvey(places), NotationSurvey::merge));
    Column table = new Column();
    survey.columns.values().forEach(table::merge);
    Map<Integer, Notation> found = new HashMap<>();
    ColumnNotes said = new ColumnNotes();
    for (int place : places) {
      Column column = survey.column(place);
      Notation notation = decide(column, table, expected.get(place));
      if (notation == null) {
        continue;
      }
      found.put(place, notation);
      String name = rows.table().columns().get(place);
      if (notation.isDate()) {
        boolean dayFirst = notation == Notation.DAY_FIRST;
        String date = column.dates.disputed.first();
        LocalDate day = LocalDate.ofEpochDay((long) Math.floor(notation.read(date)));
        said.add(
            "Dates have the " + (dayFirst ? "day" : "month") + " first in %s.",
            name,
            Cells.quote(date) + " is " + day);
      } else if (!column.example.isEmpty() || column.isMisreadAsPlain(notation)) {
        String amount = column.example.isEmpty() ? column.amounts.disputed.first() : column.example;
        String read = Cells.quote(amount) + " is " + Cells.category(notation.read(amount));
        said.add("Read as numbers: %s.", name, read);
      }
    }
    notes.addAll(said.sentences());
    return found;
  }

  private static @Nullable Notation decide(
      Column column, Column table, @Nullable Notation trained) {
    if (trained == null ? column.dates.cells > column.amounts.cells : trained.isDate()) {
      return column.dates.matters() ? column.dates.decide(table.dates, trained) : null;
    }
    boolean formatted = !column.example.isEmpty() || (trained != null && trained != Notation.PLAIN);
    boolean oneUnit = column.units.stream().filter(unit -> !unit.isEmpty()).count() <= 1;
    if (!formatted) {
      Notation shown = column.amounts.decide(table.amounts, null);
      return shown != null && column.isMisreadAsPlain(shown) ? shown : null;
    } else if (!oneUnit) {
      return null;
    }
    boolean english = column.amounts.proven.isEmpty() && DOLLARS.matcher(column.example).matches();
    return english ? Notation.DECIMAL_POINT : column.amounts.decide(table.amounts, trained);
  }

  private Column column(int place) {
    return Objects.requireNonNull(columns.get(place));
  }

  private NotationSurvey read(CellCursor cursor, int[] places) {
    Column[] surveyed = Arrays.stream(places).mapToObj(this::column).toArray(Column[]::new);
    try {
      while (cursor.advance()) {
        for (int c = 0; c < places.length; c++) {
          surveyed[c].add(cursor, places[c]);
        }
      }
    } catch (InputException e) {
      return this; // The read that follows meets the same fault, and reports it in its turn.
    }
    return this;
  }

  private NotationSurvey merge(NotationSurvey other) {
    columns.forEach((place, column) -> column.merge(other.column(place)));
    return this;
  }
}
