package dev.stillpoint.export;

import dev.stillpoint.InputException;
import dev.stillpoint.export.Node.Apply;
import dev.stillpoint.export.Node.ArrayInput;
import dev.stillpoint.export.Node.Bins;
import dev.stillpoint.export.Node.Bucket;
import dev.stillpoint.export.Node.Constant;
import dev.stillpoint.export.Node.Formula;
import dev.stillpoint.export.Node.If;
import dev.stillpoint.export.Node.IsNaN;
import dev.stillpoint.export.Node.NumberInput;
import dev.stillpoint.export.Node.NumberTable;
import dev.stillpoint.export.Node.Product;
import dev.stillpoint.export.Node.Sum;
import dev.stillpoint.export.Node.SumOver;
import dev.stillpoint.export.Node.TextInput;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.features.CellRules;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.ColumnEncoder;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.ColumnMapping.Encoding;
import dev.stillpoint.model.features.Cross;
import dev.stillpoint.model.features.FeatureIndex;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.Notation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What each column and each cross adds to a row's margins. It follows {@code RowFeatures}. */
final class FirstLayer {
  private final double[] parameters;
  private final int width;
  private final FeatureMapping mapping;
  private final FeatureIndex index;
  private final ExportOptions options;
  private final List<Node> inputs = new ArrayList<>();
  private final Map<String, Node> numbers = new HashMap<>();
  private final Map<Integer, Node> crossKeys = new HashMap<>();
  private @Nullable Node buckets;

  /**
   * What a column has in a row.
   *
   * @param value of its feature
   * @param byKey gives the row of numbers that goes with its key
   * @param word for prose, the word or its checksum; else null
   */
  private record Entry(
      Node value, Function<LongFunction<double[]>, Node> byKey, @Nullable Node word) {}

  FirstLayer(Model model, ExportOptions options) {
    this.options = options;
    parameters = model.parameters();
    width = model.architecture().margins();
    mapping = model.mapping();
    index = new FeatureIndex(mapping);
  }

  List<Node> inputs() {
    return List.copyOf(inputs);
  }

  List<Node> terms() {
    if (mapping.kind() != FeatureMapping.Kind.TABLE) {
      return List.of(
          array(options.features(), 0, mapping.size(), mapping.vectorNames(), List.of()));
    }
    List<Node> terms = new ArrayList<>();
    Map<Integer, Entry> entries = new HashMap<>();
    for (int c = 0; c < mapping.columns().size(); c++) {
      ColumnMapping column = column(c);
      if (column.encoding() == Encoding.POSITIONS) {
        ColumnMapping.Positions positions = Objects.requireNonNull(column.positions());
        if (!index.encoder(c).rules().missingValues().stream()
            .allMatch(gap -> Double.isNaN(Cells.number(gap)))) {
          throw new InputException(
              "Column %s holds arrays in which a number stands for a missing value, and cannot be exported. Make those numbers null, and train again."
                  .formatted(Cells.quote(column.name())));
        }
        terms.add(
            array(
                column.name(),
                index.feature(c, 0),
                column.keys(),
                positions.names(),
                positions.means()));
      } else {
        Entry entry = column.readsNumbers() ? numberEntry(c) : textEntry(c, terms);
        entries.put(c, entry);
        if (!column.crossedOnly()) {
          terms.add(overWords(column.name(), own(c, entry), entry));
        }
      }
    }
    for (int x = 0; x < mapping.crosses().size(); x++) {
      Cross cross = mapping.crosses().get(x);
      Entry first = Objects.requireNonNull(entries.get(cross.first()));
      Entry second = Objects.requireNonNull(entries.get(cross.second()));
      String name = column(cross.first()).name() + ":" + column(cross.second()).name();
      Node weights =
          cross.hashed() ? hashedPair(name, cross, first, second) : pair(name, x, first, second);
      Node product = times(first.value(), second.value());
      product = product instanceof Product ? new Apply(Formula.FINITE, product) : product;
      terms.add(overWords(name, times(product, weights), first, second));
    }
    return terms;
  }

  /** The number in a column, or NaN for a gap. */
  Node number(String name, Notation notation, boolean flags) {
    CellRules rules = mapping.rules().of(name);
    return numbers.computeIfAbsent(
        name,
        unused -> {
          NumberInput input = NumberColumn.input(name, notation, rules, flags);
          inputs.add(input);
          return NumberColumn.blanked(input, rules);
        });
  }

  private Node array(String name, int first, int length, List<String> names, List<Double> means) {
    double[] weights = Arrays.copyOfRange(parameters, first * width, (first + length) * width);
    Node input =
        new ArrayInput(
            name, length, names, options.refusesGaps() ? List.of() : means, width, weights);
    inputs.add(input);
    return new Apply(Formula.FINITE, input);
  }

  private Entry numberEntry(int c) {
    ColumnMapping column = column(c);
    Node cell = number(column.name(), column.notation(), index.encoder(c).flagValue("true") == 1);
    Node gap = new IsNaN(cell);
    Node number = new Apply(Formula.FINITE, cell);
    if (column.encoding() != Encoding.BINS) {
      Node value =
          column.encoding() == Encoding.LOG ? new Apply(Formula.SIGNED_LOG, number) : number;
      return new Entry(
          options.refusesGaps() ? value : new If(gap, new Constant(column.fill()), value),
          rowOf -> new Constant(rowOf.apply(0)),
          null);
    }
    double[] edges = column.edges().stream().mapToDouble(Double::doubleValue).toArray();
    return new Entry(
        Tables.ONE,
        rowOf -> {
          List<double[]> rows =
              IntStream.rangeClosed(0, edges.length).mapToObj(rowOf::apply).toList();
          Node bins =
              new Bins(column.name(), number, edges, rows.get(0).length, Tables.joined(rows));
          return options.refusesGaps()
              ? bins
              : new If(gap, new Constant(rowOf.apply(edges.length + 1)), bins);
        },
        null);
  }

  private Entry textEntry(int c, List<Node> terms) {
    ColumnMapping column = column(c);
    Node input = new TextInput(column.name());
    inputs.add(input);
    var text = new TextColumn(column, index.encoder(c), input, options.refusesGaps());
    boolean hashed = column.encoding() == Encoding.HASHED;
    if (!index.encoder(c).rules().prose()) {
      Node checksum = hashed ? text.checksum() : Tables.NONE;
      return new Entry(Tables.ONE, hashed ? rowOf -> checksum : text.lookUp(), null);
    }
    terms.add(text.checkOfProse());
    Node word = hashed ? text.checksumOfWord(text.word()) : text.word();
    return new Entry(Tables.ONE, rowOf -> hashed ? word : text.ofWord(word, rowOf), word);
  }

  private Node own(int c, Entry entry) {
    ColumnMapping column = column(c);
    if (column.encoding() == Encoding.HASHED) {
      return bucket(column.name(), List.of(checksums(c, entry).get(0).key()));
    }
    LongFunction<double[]> weights =
        key -> {
          double[] sum = new double[width];
          Arrays.fill(sum, key == TextColumn.REFUSED ? Double.NaN : 0);
          for (int part : parts(column, key)) {
            if (!Objects.equals(column.reference(), part)) {
              add(sum, index.feature(c, part), share(column, key));
            }
          }
          return sum;
        };
    return times(entry.value(), entry.byKey().apply(weights));
  }

  /** The keys that a key stands for: a gap that has no bin may be spread over all of them. */
  private static int[] parts(ColumnMapping column, long key) {
    if (key == column.keys()) {
      return IntStream.range(0, column.reference() == null ? 0 : column.keys()).toArray();
    }
    return key < 0 ? new int[0] : new int[] {(int) key};
  }

  private static double share(ColumnMapping column, long key) {
    return key == column.keys() ? 1.0 / column.keys() : 1;
  }

  /**
   * The keys i and j are looked up as i s + j, where s is a power of ten no less than the n + 2
   * keys from -1 to n.
   */
  private Node pair(String name, int x, Entry first, Entry second) {
    Cross cross = mapping.crosses().get(x);
    ColumnMapping one = column(cross.first());
    ColumnMapping other = column(cross.second());
    long stride = (long) Math.pow(10, Long.toString(other.keys() + 1L).length());
    Map<Double, double[]> rows = new TreeMap<>();
    for (long pair : cross.pairs()) {
      for (long i : holders(one, pair / other.keys())) {
        for (long j : holders(other, pair % other.keys())) {
          double[] row = rows.computeIfAbsent((double) (stride * i + j), key -> new double[width]);
          add(row, index.featureOfPair(x, pair), share(one, i) * share(other, j));
        }
      }
    }
    Node i = key(cross.first(), first);
    Node j = key(cross.second(), second);
    if (i instanceof Constant && j instanceof Constant) {
      return new Constant(rows.getOrDefault(0.0, new double[width]));
    }
    Node key =
        i instanceof Constant ? j : new Sum(List.of(times(new Constant((double) stride), i), j));
    return Tables.ofNumbers(name, key, rows, Tables.ZERO);
  }

  /** The inverse of {@link #parts}. */
  private static long[] holders(ColumnMapping column, long part) {
    return column.gapless() && column.reference() != null
        ? new long[] {part, column.keys()}
        : new long[] {part};
  }

  private Node key(int c, Entry entry) {
    return crossKeys.computeIfAbsent(
        c,
        unused ->
            entry
                .byKey()
                .apply(
                    key -> new double[] {key == TextColumn.REFUSED ? Double.NaN : (double) key}));
  }

  /** A checksum, or -1 if the cell has none, and how much of the cell it stands for. */
  private record Hashed(Node key, Node share) {}

  private List<Hashed> checksums(int c, Entry entry) {
    ColumnMapping column = column(c);
    if (column.encoding() == Encoding.HASHED) {
      return List.of(new Hashed(key(c, entry), Tables.ONE));
    }
    LongFunction<double[]> checksum =
        key ->
            new double[] {
              key == TextColumn.REFUSED
                  ? Double.NaN
                  : key == ColumnEncoder.UNSEEN || key == column.keys()
                      ? 0
                      : (double) index.checksum(c, key)
            };
    List<Hashed> parts = new ArrayList<>();
    parts.add(
        new Hashed(
            entry.byKey().apply(checksum),
            column.discrete()
                ? entry.byKey().apply(key -> new double[] {key >= 0 && key < column.keys() ? 1 : 0})
                : Tables.ONE));
    if (column.gapless()) {
      Node share =
          entry.byKey().apply(key -> new double[] {key == column.keys() ? share(column, key) : 0});
      for (int part : parts(column, column.keys())) {
        parts.add(new Hashed(new Constant(checksum.apply(part)), share));
      }
    }
    return parts;
  }

  private Node hashedPair(String name, Cross cross, Entry first, Entry second) {
    List<Node> terms = new ArrayList<>();
    List<Hashed> others = checksums(cross.second(), second);
    for (Hashed one : checksums(cross.first(), first)) {
      for (Hashed other : others) {
        Node weights = bucket(name, List.of(one.key(), other.key()));
        terms.add(times(times(one.share(), other.share()), weights));
      }
    }
    return terms.size() == 1 ? terms.get(0) : new Sum(terms);
  }

  /** All look-ups of buckets share the arrays of one table. */
  private Node bucket(String name, List<Node> checksums) {
    Node bucket = new Bucket(name, checksums, mapping.hashBits());
    if (buckets instanceof NumberTable table) {
      return new NumberTable(
          table.name(), bucket, table.keys(), width, table.values(), Tables.ZERO);
    }
    Map<Double, double[]> rows = new LinkedHashMap<>();
    for (int feature = mapping.firstBucket(); feature < mapping.size(); feature++) {
      double[] row = new double[width];
      add(row, feature, 1);
      if (Arrays.stream(row).anyMatch(weight -> weight != 0)) {
        rows.put((double) (feature - mapping.firstBucket()), row);
      }
    }
    buckets = Tables.ofNumbers("hash", bucket, rows, Tables.ZERO);
    return buckets;
  }

  private static Node overWords(String name, Node term, Entry... entries) {
    List<Node> words = Stream.of(entries).map(Entry::word).filter(Objects::nonNull).toList();
    return words.isEmpty() ? term : new SumOver(name, words, term);
  }

  @SuppressWarnings("ReferenceEquality")
  private static Node times(Node first, Node second) {
    return first == Tables.ONE ? second : second == Tables.ONE ? first : new Product(first, second);
  }

  private void add(double[] sum, int feature, double factor) {
    for (int m = 0; m < width; m++) {
      sum[m] += factor * parameters[feature * width + m];
    }
  }

  private ColumnMapping column(int c) {
    return mapping.columns().get(c);
  }
}
