package dev.stillpoint.data.table;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.data.input.InputFault;
import dev.stillpoint.data.input.Phrases;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.data.rows.CodingMismatches;
import dev.stillpoint.data.rows.Irregularities;
import dev.stillpoint.data.rows.Irregularities.Kind;
import dev.stillpoint.model.features.CellAdvice;
import dev.stillpoint.model.features.CellRules;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.ColumnEncoder;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.ColumnMapping.Encoding;
import dev.stillpoint.model.features.Cross;
import dev.stillpoint.model.features.FeatureIndex;
import dev.stillpoint.model.features.Notation;
import dev.stillpoint.model.features.RowFeatures;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.ml.linalg.SparseVector;
import org.apache.spark.ml.linalg.Vector;
import org.jspecify.annotations.Nullable;

/** Reads the cells of a mapping's columns, and refuses or counts those that do not fit it. */
final class FeatureCells {
  private final CellCursor cells;
  private final int[] places;
  private final FeatureIndex index;
  private final List<ColumnMapping> columns;
  private final boolean refusesGaps;
  private final boolean learning;

  /** The mapping's columns of few categories. */
  private final BitSet fewValues = new BitSet();

  /** Those of them in which no category is a number. */
  private final BitSet fewWords = new BitSet();

  /** The columns that must have a value in some row, and have had none so far. */
  private final boolean[] stillEmpty;

  /**
   * By a cell's code, 1 + the key of its text; 0 if it has not been read, or the model lacks it.
   */
  private long[] keyByCode = {};

  /** By a cell's code, 1 + its feature if it has given just one entry; 0 otherwise. */
  private int[] featureByCode = {};

  private double[] valueByCode = {};
  private final boolean[] discrete;

  /** The columns that are also in a cross, or in another encoding, and so give more entries. */
  private final BitSet usedTwice = new BitSet();

  private final Entries entries = new Entries();
  private final RowFeatures row;
  private @Nullable IntPredicate named;

  /** Passes entries on, and keeps the last. */
  private static final class Entries implements RowFeatures.Sink {
    private RowFeatures.Sink sink = (feature, value) -> {};
    private int count;
    private int feature;
    private double value;

    @Override
    public void add(int feature, double value) {
      keep(feature, value);
      sink.add(feature, value);
    }

    @Override
    public void addHashed(int feature, double value, Supplier<String> name) {
      keep(feature, value);
      sink.addHashed(feature, value, name);
    }

    @Override
    public void owner(int place) {
      sink.owner(place);
    }

    @Override
    public void unseenPair(int cross, long pair) {
      sink.unseenPair(cross, pair);
    }

    private void keep(int lastFeature, double lastValue) {
      count++;
      feature = lastFeature;
      value = lastValue;
    }
  }

  /**
   * Takes the place in the table of each of the mapping's columns.
   *
   * @param learning whether the mapping was learnt from this table, so that options would change it
   */
  FeatureCells(
      CellCursor cells,
      List<Integer> places,
      FeatureIndex index,
      ReadOptions options,
      boolean learning) {
    this.cells = cells;
    this.places = places.stream().mapToInt(Integer::intValue).toArray();
    this.index = index;
    this.learning = learning;
    columns = index.mapping().columns();
    refusesGaps = options.missing() == ReadOptions.Missing.ERROR;

    row = new RowFeatures(index, entries);
    discrete = new boolean[columns.size()];
    stillEmpty = new boolean[columns.size()];
    Map<Integer, Long> uses =
        places.stream().collect(Collectors.groupingBy(p -> p, Collectors.counting()));
    for (int c = 0; c < discrete.length; c++) {
      usedTwice.set(c, uses.getOrDefault(places.get(c), 0L) > 1);
      discrete[c] = columns.get(c).discrete();
      CellRules rules = index.encoder(c).rules();
      stillEmpty[c] =
          !learning
              && !rules.formatTwo()
              && !rules.sparse()
              && columns.get(c).encoding() != Encoding.BINS;
    }
    for (Cross cross : index.mapping().crosses()) {
      usedTwice.set(cross.first());
      usedTwice.set(cross.second());
    }
    for (int c = 0; !learning && c < columns.size(); c++) {
      List<String> categories = columns.get(c).categories();
      if (!categories.isEmpty() && categories.size() <= CodingMismatches.FEW_VALUES) {
        // Later rows have later dates, which is no sign of another coding.
        fewValues.set(c, categories.stream().noneMatch(Notation::isAnyDate));
        fewWords.set(c, categories.stream().allMatch(value -> Double.isNaN(Cells.number(value))));
      }
    }
  }

  /** Lets the sink name the values that are hashed to these features, which is slower for them. */
  void name(IntPredicate features) {
    named = features;
  }

  /** Gives the entries of the cursor's row to a sink. */
  void read(RowFeatures.Sink sink, Irregularities found) {
    entries.sink = sink;
    cells.prefetch(featureByCode);
    for (int c = 0; c < places.length; c++) {
      int code = cells.code(places[c]);
      if (code >= 0 && code < featureByCode.length && featureByCode[code] > 0) {
        sink.owner(c);
        sink.add(featureByCode[code] - 1, discrete[c] ? 1 : valueByCode[code]);
      } else {
        readCell(c, code, found);
      }
    }
    row.endRow();
    found.mismatches().row();
  }

  private void readCell(int c, int code, Irregularities found) {
    ColumnMapping column = columns.get(c);
    boolean cacheable = code >= 0 && !usedTwice.get(c);
    entries.count = 0;
    if (stillEmpty[c]) {
      notePresence(c, found.mismatches());
    }
    if (column.readsNumbers()) {
      row.number(c, number(c, found));
      cacheable = cacheable && !Double.isNaN(cells.number(places[c]));
    } else if (column.encoding() == Encoding.POSITIONS) {
      readPositions(c, found);
      cacheable = false;
    } else if (code >= 0 && code < keyByCode.length && keyByCode[code] > 0) {
      row.text(c, keyByCode[code] - 1, named == null ? null : cells.cell(places[c]));
    } else {
      readTexts(c, code, found);
    }
    if (cacheable && entries.count == 1 && (named == null || !named.test(entries.feature))) {
      if (code >= featureByCode.length) {
        featureByCode = Arrays.copyOf(featureByCode, 2 * code + 1);
        valueByCode = Arrays.copyOf(valueByCode, featureByCode.length);
      }
      featureByCode[code] = entries.feature + 1;
      valueByCode[code] = entries.value;
    }
  }

  private void notePresence(int c, CodingMismatches mismatches) {
    stillEmpty[c] = index.encoder(c).rules().isGap(cells.cell(places[c]));
    if (stillEmpty[c]) {
      mismatches.gap(c, () -> empty(c));
    } else {
      mismatches.present(c);
    }
  }

  private InputFault empty(int c) {
    return new InputFault(
        cells.position(),
        "column %s has no value in any row, though most training rows had one. Fill it in, or train a model with it in %s."
            .formatted(quoted(c), Setting.EXCLUDE));
  }

  /** NaN for a gap. */
  private double number(int c, Irregularities found) {
    ColumnMapping column = columns.get(c);
    double number = cells.number(places[c]);
    if (!Double.isNaN(number)) {
      if (!learning) {
        found.mismatches().number(c, number);
      }
      return number;
    }
    Object cell = cells.cell(places[c]);
    if (Cells.isGap(cell)) {
      allowGap(c);
      if (column.gapless()) {
        found.count(Kind.UNSEEN_GAP, 1, () -> quoted(c));
      } else if (column.encoding() != Encoding.BINS) {
        found.count(Kind.FILLED_GAP, 1, () -> quoted(c));
      }
      return Double.NaN;
    }
    double flag = learning ? Double.NaN : index.encoder(c).flagValue(cell);
    if (Double.isNaN(flag)) {
      String otherWay =
          " Or give the column to %s or %s.".formatted(Setting.CATEGORICAL, Setting.EXCLUDE);
      var trained = new CellAdvice(column.name(), column.notation(), index.encoder(c).rules());
      throw unreadable(cells.adviser(places[c], trained), cell, learning ? otherWay : "", found);
    }
    found.mismatches().converted(c, () -> noFlag(c, cell));
    return flag;
  }

  /**
   * The error for a cell that should be a number or a date, and is not in its column's notation.
   */
  static InputException unreadable(
      CellAdvice adviser, @Nullable Object cell, String otherWay, Irregularities found) {
    boolean date = adviser.notation().isDate();
    if (date ? Notation.isAnyDate(cell) : Notation.isAnyAmount(cell)) {
      found.noteOtherNotation();
    }
    return new InputException(
        "column %s takes %s, but holds %s. %s%s"
            .formatted(
                Cells.quote(adviser.column()),
                date ? "dates" : "numbers",
                Cells.quote(cell),
                adviser.on(cell),
                otherWay));
  }

  private void readPositions(int c, Irregularities found) {
    Object cell = cells.cell(places[c]);
    int gaps;
    if (cell instanceof SparseVector sparse) {
      gaps = row.positions(c, sparse.size(), sparse.indices(), sparse.values());
    } else if (cell instanceof Vector dense) {
      gaps = row.positions(c, dense.size(), null, dense.toArray());
    } else if (cell instanceof double[] values) {
      gaps = row.positions(c, values.length, null, values);
    } else if (Cells.isGap(cell)) {
      gaps = row.positions(c, 0, null, new double[0]);
    } else {
      throw new InputException(
          "column %s takes arrays of numbers, but holds %s. Give a table that has arrays, such as Parquet."
              .formatted(quoted(c), Cells.quote(cell)));
    }
    if (gaps > 0) {
      allowGap(c);
      found.count(Kind.FILLED_GAP, gaps, () -> quoted(c));
    }
  }

  private void readTexts(int c, int code, Irregularities found) {
    Object cell = cells.cell(places[c]);
    CellRules rules = index.encoder(c).rules();
    boolean gap = (refusesGaps || fewValues.get(c)) && rules.isGap(cell);
    if (gap) {
      allowGap(c);
    }
    if (!rules.prose()
        && (cell instanceof String || !(cell instanceof List || cell instanceof double[]))) {
      long key = key(c, cell, found);
      if (!gap && fewValues.get(c)) {
        compare(c, cell, key != ColumnEncoder.UNSEEN, found.mismatches());
      }
      if (code >= keyByCode.length) {
        keyByCode = Arrays.copyOf(keyByCode, 2 * code + 1);
      }
      if (code >= 0) {
        keyByCode[code] = key + 1;
      }
      row.text(c, key, cell);
      return;
    }
    Set<Long> keys = new HashSet<>();
    for (Object text : rules.items(cell)) {
      // New words are ordinary in prose, and no cause for a warning.
      long key = rules.prose() ? index.encoder(c).key(text) : key(c, text, found);
      if (keys.add(key)) {
        row.text(c, key, text);
      }
    }
  }

  private long key(int c, @Nullable Object text, Irregularities found) {
    long key = index.encoder(c).key(text);
    if (key == ColumnEncoder.UNSEEN) {
      found.count(
          Kind.UNSEEN_CATEGORY,
          1,
          () -> Cells.quote(Cells.category(text)) + " in column " + quoted(c));
    }
    return key;
  }

  private void allowGap(int c) {
    if (refusesGaps) {
      throw new InputException(
          "column %s has no value. Fill it in, or leave out %s error."
              .formatted(quoted(c), Setting.MISSING));
    }
  }

  /** Gathers the evidence on whether a column of few categories is coded as in training. */
  private void compare(int c, @Nullable Object cell, boolean known, CodingMismatches mismatches) {
    if (known) {
      mismatches.known(c);
    } else {
      mismatches.unseen(c, Cells.category(cell), () -> otherCoding(c, cell));
    }
    double number = fewWords.get(c) ? cells.number(places[c]) : Double.NaN;
    if (!Double.isNaN(number)) {
      mismatches.number(c, number);
      if (known) {
        mismatches.converted(c, () -> noFlag(c, cell));
      }
    }
  }

  private InputFault otherCoding(int c, @Nullable Object cell) {
    return new InputFault(
        cells.position(),
        "column %s holds %s, and in no row one of the model's values: %s. Spell them as in training, or if they are new, train again."
            .formatted(quoted(c), Cells.quote(cell), Phrases.list(columns.get(c).categories())));
  }

  private InputFault noFlag(int c, @Nullable Object cell) {
    return new InputFault(
        cells.position(),
        "column %s holds %s, which cannot stand for true or false beside numbers other than 0 and 1. Spell the values as in training."
            .formatted(quoted(c), Cells.quote(cell)));
  }

  private String quoted(int c) {
    return Cells.quote(columns.get(c).name());
  }
}
