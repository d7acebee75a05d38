package dev.stillpoint.data.table;

import dev.stillpoint.cluster.spark.Cache;
import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.cluster.spark.Shared;
import dev.stillpoint.data.cells.CellBatch;
import dev.stillpoint.data.input.ExtraColumn;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.data.rows.ChunkIterator;
import dev.stillpoint.data.rows.ReadTarget;
import dev.stillpoint.data.rows.RowChunk;
import dev.stillpoint.data.rows.RowSource;
import dev.stillpoint.data.table.InputColumn.Shape;
import dev.stillpoint.math.linalg.Extra;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.FeatureIndex;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.FeatureMapping.Headerless;
import dev.stillpoint.model.features.Notation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** A table as a source. If its mapping is not given, it is learnt from the cached cells. */
public final class TableSource {

  private final InputTable table;
  private final ReadOptions options;
  private final ReadTarget target;
  private final List<String> notes;
  private final ColumnRoles candidates;
  private final ColumnRequests asked;
  private final int[] read;
  private final Cache<CellBatch> batches;
  private final RowSource.Layout layout;
  private final Map<Integer, String> dateFormats;

  /** What the model or the prior made of each column that it has. */
  private final Map<Integer, ColumnMapping> trained = new HashMap<>();

  private TableSource(InputTable table, ReadOptions options, ReadTarget target) {

    this.table = table;
    this.options = options;
    this.target = target;
    notes = new ArrayList<>(table.notes());
    ColumnChoice choice = new ColumnChoice(table, names(table, options, target, notes), options);
    candidates = choice.roles(target, notes);
    asked = target.mapping() == null ? choice.requests(candidates) : ColumnRequests.NONE;
    read =
        Stream.concat(candidates.used().stream(), asked.crossed().stream())
            .mapToInt(Integer::intValue)
            .distinct()
            .sorted()
            .toArray();
    InputTable.Batches unread = table.batches(read);
    batches = Cache.of(unread.rdd());
    layout = unread.layout();
    FeatureMapping model = target.mapping();
    for (int c = 0; model != null && c < model.columns().size(); c++) {
      trained.putIfAbsent(candidates.features().get(c), model.columns().get(c));
    }
    for (int c = 0; model == null && c < read.length; c++) {
      String name = candidates.names().get(read[c]);
      trained.compute(read[c], (place, none) -> target.earlier().column(name));
    }
    dateFormats = choice.dateFormats(candidates, asked, trained);
  }

  /** The rows as far as they are understood before a survey. */
  private WeightedTable plain() {
    ColumnRules rules = new ColumnRules(candidates, trained, target, options);
    dateFormats.forEach((place, pattern) -> rules.change(place, r -> r.withDateFormat(pattern)));

    var cells = new InputTable.Batches(batches.rdd(), layout);
    return new WeightedTable(table, candidates, read, cells, Map.of(), rules);
  }

  /** Rows to predict that have no header and no label keep the names that they had in training. */
  private static List<String> names(
      InputTable table, ReadOptions options, ReadTarget target, List<String> notes) {
    FeatureMapping mapping = target.mapping();
    Headerless trained = mapping == null ? null : mapping.headerless();
    List<String> names = new ArrayList<>(table.names());
    if (trained != null
        && options.noHeader()
        && target.labelKind() == null
        && numbered(table) == trained.columns() - 1) {
      names.add(numbered(table), "c" + trained.columns());
      notes.add(
          "%s has one column fewer than the training rows, taken to be the label, %s."
              .formatted(table.name(), names.remove(trained.label())));
    }
    return names;
  }

  /** How many columns a table without a header has, besides those of its folders. */
  private static int numbered(InputTable table) {
    return (int) table.names().stream().filter(name -> name.matches("c\\d+")).count();
  }

  public static RowSource open(InputTable table, ReadOptions options, ReadTarget target) {
    TableSource source = new TableSource(table, options, target);
    // Where training had 1.000,5 even a plain 2.500 is in doubt.
    Set<Notation> certain = Set.of(Notation.PLAIN, Notation.DATE);
    return source.read(
        !source.trained.values().stream().map(ColumnMapping::notation).allMatch(certain::contains));
  }

  /**
   * Settles the mapping, and gives the rows under it.
   *
   * @param survey whether to find out first how the table writes its numbers and dates
   */
  private RowSource read(boolean survey) {
    try {
      List<String> said = new ArrayList<>(notes);
      WeightedTable plain = plain();
      WeightedTable rows =
          survey ? plain.writtenIn(NotationSurvey.of(plain, expected(plain), said)) : plain;
      List<Integer> features = candidates.features();
      FeatureMapping mapping = target.mapping();
      if (mapping == null
          && features.size() == 1
          && table.shapeOf(features.get(0)) == Shape.VECTOR
          && asked.crosses().isEmpty()) {
        mapping = vectorMapping(plain, features.get(0));
      } else if (mapping == null) {
        batches.keep();
        MappingLearner learner = new MappingLearner(rows, options, asked, target, trained);
        mapping = learner.learn(candidates, said);
        features = learner.places();
        if (options.noHeader()) {
          mapping = mapping.with(new Headerless(numbered(table), candidates.label()));
        }
      }
      mapping = rows.rules().applyTo(mapping, features, candidates.outputs());
      return source(
          rows.under(mapping, features), candidates.withFeatures(features), mapping, said, survey);
    } catch (RuntimeException e) {
      batches.close();
      throw e;
    }
  }

  /** The columns that may hold numbers, each with its notation in training, if it had one. */
  private Map<Integer, @Nullable Notation> expected(WeightedTable plain) {
    Map<Integer, @Nullable Notation> expected = new HashMap<>();
    if (target.mapping() == null) {
      Stream.concat(candidates.features().stream(), asked.crossed().stream())
          .filter(c -> table.shapeOf(c) == Shape.CELL && !asked.isText(c))
          .forEach(c -> expected.put(c, null));
    }
    trained.forEach(
        (place, column) -> {
          if (column.readsNumbers()) {
            expected.put(place, column.notation());
          } else {
            expected.remove(place);
          }
        });
    expected.put(candidates.weight(), Notation.PLAIN);
    candidates.extras().stream()
        .filter(extra -> extra.column().reading() != ExtraColumn.Reading.KEY)
        .forEach(extra -> expected.put(extra.place(), Notation.PLAIN));
    if (target.labelKind() == Labels.Kind.NUMERIC) {
      expected.put(candidates.label(), Notation.PLAIN);
    }
    expected.remove(ColumnRoles.NONE);
    expected.keySet().removeIf(place -> plain.notationOf(place).isDate());
    return expected;
  }

  private FeatureMapping vectorMapping(WeightedTable plain, int column) {
    JavaRDD<Integer> sizes =
        plain
            .cursors()
            .filter(CellCursor::advance)
            .map(cursor -> VectorCells.sizeOf(cursor.cell(column)));
    return VectorCells.mapping(table.name(), sizes, table.positionNamesOf(column));
  }

  private RowSource source(
      WeightedTable rows,
      ColumnRoles roles,
      FeatureMapping mapping,
      List<String> said,
      boolean surveyed) {
    Shared<ReadTarget> shared = Shared.of(batches.rdd().context(), target.withMapping(mapping));
    ReadOptions reading = options;
    boolean learning = target.mapping() == null;
    var cells =
        new RowSource.TableCells() {
          @Override
          public @Nullable RowSource afterSurvey() {
            return surveyed ? null : read(true);
          }

          @Override
          public Map<Integer, List<String>> valuesOn(Set<Integer> features) {
            return hashedValues(rows, roles, shared, reading, new HashSet<>(features));
          }

          @Override
          public JavaRDD<RowChunk> chunksFor(Shared<ReadTarget> other) {
            return chunks(rows, roles, other, reading, learning);
          }

          @Override
          public Map<Double, String> textsOf(Extra extra) {
            return keyTexts(rows, roles, extra);
          }

          @Override
          public void release() {
            batches.close();
          }
        };
    String label = roles.label() == ColumnRoles.NONE ? null : roles.names().get(roles.label());
    List<String> types = roles.keep().stream().map(c -> table.columns().get(c).sqlType()).toList();
    // The cells make room for the rows, unless hashed values will be looked up in them.
    boolean last = layout == RowSource.Layout.FINAL && mapping.hashBits() == 0;
    return new RowSource(
        table.name(),
        chunks(last ? rows.from(batches.lastRead()) : rows, roles, shared, reading, learning),
        layout,
        learning ? mapping : target.mapping(),
        label,
        types,
        said,
        table.locator(),
        cells);
  }

  private static JavaRDD<RowChunk> chunks(
      WeightedTable rows,
      ColumnRoles roles,
      Shared<ReadTarget> target,
      ReadOptions options,
      boolean learning) {
    return rows.cursors()
        .flatMap(
            cursor -> {
              var reader = new RowReader(cursor, roles, target.value(), options, learning);
              return new ChunkIterator(cursor, reader::read, target.value());
            });
  }

  private static Map<Integer, List<String>> hashedValues(
      WeightedTable rows,
      ColumnRoles roles,
      Shared<ReadTarget> target,
      ReadOptions options,
      Set<Integer> features) {
    JavaRDD<HashedValues> found =
        rows.cursors()
            .map(
                cells -> {
                  var index = new FeatureIndex(Objects.requireNonNull(target.value().mapping()));
                  var reader = new FeatureCells(cells, roles.features(), index, options, true);
                  return HashedValues.read(cells, reader, features);
                });
    return Rdds.reduce(found, HashedValues::merge).names();
  }

  private static Map<Double, String> keyTexts(WeightedTable rows, ColumnRoles roles, Extra extra) {
    ColumnRoles.Carried key =
        roles.extras().stream()
            .filter(one -> one.column().extra() == extra)
            .findFirst()
            .orElseThrow();
    JavaRDD<HashMap<Double, String>> found =
        rows.cursors()
            .map(
                cells -> {
                  HashMap<Double, String> texts = new HashMap<>();
                  while (cells.advance()) {
                    Object cell = cells.cell(key.place());
                    texts.computeIfAbsent(
                        key.column().read(cells.number(key.place()), () -> cell),
                        absent -> Cells.category(cell));
                  }
                  return texts;
                });
    Map<Double, String> all = new HashMap<>();
    Rdds.collect(found).forEach(part -> part.forEach(all::putIfAbsent));
    return all;
  }
}
