package dev.stillpoint.run.report;

import static java.lang.Double.NaN;

import dev.stillpoint.CsvOutput;
import dev.stillpoint.Setting;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.TrainingMoments;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.ColumnMapping.Encoding;
import dev.stillpoint.model.features.Cross;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.References;
import dev.stillpoint.model.metrics.Level;
import dev.stillpoint.model.metrics.Lift;
import dev.stillpoint.model.metrics.Quality;
import dev.stillpoint.stats.inference.Inference;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A model with a log link as a tariff: a row's prediction is the base rate, times its exposure,
 * times the factor of each of its levels.
 */
public final class Rating {
  public static final String FILE = "rating_table.csv";

  /** The page shows so many levels of a column, those of most exposure. */
  private static final int MOST_SHOWN = 100;

  /** How a line's factor enters a prediction. */
  private enum Kind {
    /** The base rate, or a base level, whose factor is 1. */
    BASE,
    LEVEL,
    /** Raised to the power of the row's number. */
    PER_UNIT,
    /** For a cell that has no level, or no number. */
    OTHERWISE
  }

  /**
   * A line of the table, with NaN or null for what does not apply.
   *
   * @param name as in coefficients.csv
   * @param feature whose interval is the line's; -1 if there is none
   * @param above the edge below a range
   * @param upTo the edge above it, which is part of it
   */
  private record Line(
      String column,
      String name,
      Kind kind,
      double exposure,
      double coefficient,
      int feature,
      @Nullable Object above,
      @Nullable Object upTo) {
    Line(String column, String name, Kind kind, double exposure, double coefficient, int feature) {
      this(column, name, kind, exposure, coefficient, feature, null, null);
    }

    /** A value without its column's name. */
    String level() {
      return name.startsWith(column + "=") ? name.substring(column.length() + 1) : name;
    }
  }

  private final double[] x;
  private final List<Inference.Coefficient> tests;
  private final Map<String, Double> exposures = new HashMap<>();

  /** The lines of each column and cross, after those of the base rate. */
  private final List<List<Line>> terms = new ArrayList<>();

  /** What has moved from the columns' coefficients into the base rate. */
  private double shift;

  /**
   * Null unless the model is a linear one of a table, with a log link.
   *
   * @param rows give the exposure
   * @param inference gives the intervals
   */
  public static @Nullable Rating of(
      Model model, @Nullable Quality rows, @Nullable Inference inference) {
    Lift lift = rows == null ? null : rows.lift();
    boolean applies =
        model.architecture().loss().hasLogLink()
            && model.architecture().isLinear()
            && model.mapping().kind() == FeatureMapping.Kind.TABLE;
    return applies && lift != null ? new Rating(model, lift, inference) : null;
  }

  private Rating(Model model, Lift rows, @Nullable Inference inference) {
    x = model.parameters();
    tests = inference == null ? List.of() : inference.coefficients();
    rows.levels().forEach(level -> exposures.put(level.name(), level.exposure()));
    FeatureMapping mapping = model.mapping();
    int first = 0;
    for (ColumnMapping column : mapping.columns()) {
      if (column.encoding() == Encoding.CATEGORIES || column.encoding() == Encoding.BINS) {
        boolean single = column.encoding() == Encoding.BINS || isSingle(model, column, first, rows);
        terms.add(
            column.crossedOnly() ? List.of() : levels(column, first, single && tests.isEmpty()));
      } else {
        List<Line> lines =
            new ArrayList<>(features(column.name(), mapping, first, column.width(), Kind.PER_UNIT));
        if (column.readsNumbers() && !column.crossedOnly()) {
          lines.add(otherwise(column, Cells.GAP, x[first] * column.fill()));
        }
        terms.add(lines);
      }
      first += column.width();
    }
    for (Cross cross : mapping.crosses()) {
      ColumnMapping one = mapping.columns().get(cross.first());
      ColumnMapping other = mapping.columns().get(cross.second());
      Kind kind = one.discrete() && other.discrete() ? Kind.LEVEL : Kind.PER_UNIT;
      String term = one.name() + ":" + other.name();
      List<Line> lines =
          new ArrayList<>(features(term, mapping, first, cross.pairs().size(), kind));
      lines.addAll(gapsOf(term, cross, first, one, other));
      terms.add(lines);
      first += cross.pairs().size();
    }
    if (mapping.hashBits() > 0) {
      terms.add(
          List.of(
              new Line(
                  "(hashed)", "(hashed features, in coefficients.csv)", Kind.LEVEL, NaN, NaN, -1)));
    }
    boolean intercept = model.architecture().intercept();
    double base = shift + (intercept ? x[mapping.size()] : 0);
    terms.add(
        0,
        List.of(
            new Line(
                "",
                "(base rate)",
                Kind.BASE,
                rows.exposure(),
                base,
                intercept ? mapping.size() : -1)));
  }

  /**
   * Whether each row has one value of a text column, in training and here. The levels of a list or
   * of prose overlap, so none of them can be a base.
   */
  private static boolean isSingle(Model model, ColumnMapping column, int first, Lift rows) {
    TrainingMoments moments = model.moments();
    double valuesInRow =
        moments == null ? 1 : Arrays.stream(moments.means(), first, first + column.width()).sum();
    double exposure =
        rows.levels().stream()
            .filter(one -> one.column().equals(column.name()))
            .mapToDouble(Level::exposure)
            .sum();
    return !model.mapping().rules().of(column.name()).prose()
        && Math.abs(valuesInRow - 1) < 1e-6
        && exposure < rows.exposure() * (1 + 1e-9);
  }

  private List<Line> features(
      String term, FeatureMapping mapping, int first, int count, Kind kind) {
    List<String> names = mapping.names();
    return IntStream.range(first, first + count)
        .mapToObj(
            j -> {
              String name = names.get(j);
              double exposure = kind == Kind.LEVEL ? exposures.getOrDefault(name, NaN) : NaN;
              return new Line(term, name, kind, exposure, x[j], j);
            })
        .toList();
  }

  /** The factors of a cross, whose features start here, for a gap on one side or on both. */
  private List<Line> gapsOf(
      String term, Cross cross, int first, ColumnMapping one, ColumnMapping other) {
    Map<Map.Entry<String, Kind>, Double> sums = new LinkedHashMap<>();
    for (int p = 0; p < cross.pairs().size(); p++) {
      long pair = cross.pairs().get(p);
      for (Side left : sides(one, (int) (pair / other.keys()))) {
        for (Side right : sides(other, (int) (pair % other.keys()))) {
          if (left.gap || right.gap) {
            Kind kind = left.perUnit || right.perUnit ? Kind.PER_UNIT : Kind.OTHERWISE;
            double part = x[first + p] * left.value * right.value;
            sums.merge(Map.entry(left.name + ":" + right.name, kind), part, Double::sum);
          }
        }
      }
    }
    List<Line> lines = new ArrayList<>();
    sums.forEach(
        (key, sum) -> lines.add(new Line(term, key.getKey(), key.getValue(), NaN, sum, -1)));
    return lines;
  }

  /** A cell that gives a key of a crossed column this value. */
  private record Side(String name, double value, boolean gap, boolean perUnit) {}

  /** The key's own cell, and a gap if that stands for a mean. */
  private static List<Side> sides(ColumnMapping column, int key) {
    Side own = new Side(column.nameOf(key), 1, false, !column.discrete());
    boolean spread = column.gapless() && column.reference() != null;
    double fill = spread ? 1.0 / column.keys() : column.fill();
    return spread || !column.discrete()
        ? List.of(own, new Side(column.name() + "=" + Cells.GAP, fill, true, false))
        : List.of(own);
  }

  /**
   * The values or ranges of a column whose features start here.
   *
   * @param rebase whether, for want of a reference, the largest level is made the base
   */
  private List<Line> levels(ColumnMapping column, int first, boolean rebase) {
    int keys = column.keys();
    int reference = column.reference() == null ? keys : column.reference();
    int[] features =
        IntStream.range(0, keys)
            .map(key -> key == reference ? -1 : first + key - (key > reference ? 1 : 0))
            .toArray();
    double[] own = Arrays.stream(features).mapToDouble(j -> j < 0 ? 0 : x[j]).toArray();
    double[] sizes =
        IntStream.range(0, keys)
            .mapToDouble(key -> exposures.getOrDefault(column.nameOf(key), 0.0))
            .toArray();
    int base = reference == keys && rebase && keys > 0 ? References.largest(sizes) : reference;
    double moved = base < keys ? own[base] : 0;
    shift += moved;
    String name = column.name();
    boolean pooled = exposures.containsKey(name + "=(others)");
    boolean bins = column.encoding() == Encoding.BINS;
    List<Line> lines = new ArrayList<>();
    for (int key = 0; key < keys; key++) {
      boolean range = bins && key <= column.edges().size();
      lines.add(
          new Line(
              name,
              column.nameOf(key),
              key == base ? Kind.BASE : Kind.LEVEL,
              pooled && sizes[key] == 0 ? NaN : sizes[key],
              own[key] - moved,
              features[key],
              range ? edge(column, key - 1) : null,
              range ? edge(column, key) : null));
    }
    if (!bins || column.gapless()) {
      double unseen = bins && reference < keys ? Arrays.stream(own).average().orElse(0) : 0;
      lines.add(otherwise(column, bins ? Cells.GAP : Level.UNSEEN, unseen - moved));
    }
    return lines;
  }

  private Line otherwise(ColumnMapping column, String level, double coefficient) {
    String name = column.name() + "=" + level;
    // A column may have both a logarithm and ranges, and each has its own factor for a gap.
    String shown = column.encoding() == Encoding.LOG ? column.nameOf(0) + "=" + level : name;
    return new Line(
        column.name(), shown, Kind.OTHERWISE, exposures.getOrDefault(name, 0.0), coefficient, -1);
  }

  private static @Nullable Object edge(ColumnMapping column, int at) {
    if (at < 0 || at >= column.edges().size()) {
      return null;
    }
    double edge = column.edges().get(at);
    return column.notation().isDate() && edge == Math.rint(edge)
        ? LocalDate.ofEpochDay((long) edge)
        : edge;
  }

  /** The ends of the factor's 95% interval. */
  private double[] interval(Line line) {
    Inference.Coefficient test =
        line.feature < 0 || tests.isEmpty() ? null : tests.get(line.feature);
    return test == null
        ? new double[] {NaN, NaN}
        : new double[] {Math.exp(test.low()), Math.exp(test.high())};
  }

  public void write(CsvOutput csv) throws IOException {
    csv.row("column", "level", "kind", "above", "up_to", "exposure", "factor", "low", "high");
    for (List<Line> term : terms) {
      for (Line line : term) {
        double[] ends = interval(line);
        csv.row(
            line.column,
            line.level(),
            Figures.cell(line.kind),
            line.above,
            line.upTo,
            line.exposure,
            Math.exp(line.coefficient),
            ends[0],
            ends[1]);
      }
    }
  }

  void addTo(Document.Part part) {
    String note = "A row's rate is the base rate times the factor of each of its levels.";
    if (terms.stream().flatMap(List::stream).anyMatch(line -> line.kind == Kind.PER_UNIT)) {
      note +=
          " A factor per unit counts once for each unit of the number, where log(v) is ln(1 + v), and a date is the days since 1970.";
    }
    Document.Section table = part.section("Rating table", note);
    table.columns(
        "Level",
        tests.isEmpty()
            ? new Object[] {"Exposure", "Factor", ""}
            : new Object[] {"Exposure", "Factor", "95% from", "to", ""});
    if (tests.isEmpty()) {
      table.say(
          "For intervals, fit without a penalty and with {} robust.", Setting.STANDARD_ERRORS);
    }
    DoubleFunction<String> amount =
        Figures.column(terms.get(0).stream().mapToDouble(Line::exposure));
    for (List<Line> term : terms) {
      List<Line> seen =
          term.stream().filter(one -> one.kind != Kind.OTHERWISE || one.exposure > 0).toList();
      List<Line> largest =
          seen.stream()
              .sorted(Comparator.comparingDouble(one -> -one.exposure))
              .limit(MOST_SHOWN)
              .toList();
      for (Line line : seen.size() > MOST_SHOWN ? largest : seen) {
        List<Object> cells = new ArrayList<>();
        cells.add(Double.isNaN(line.exposure) ? "" : amount.apply(line.exposure));
        cells.add(factor(Math.exp(line.coefficient), line));
        if (!tests.isEmpty()) {
          Arrays.stream(interval(line)).forEach(end -> cells.add(factor(end, line)));
        }
        cells.add(
            line.kind == Kind.BASE && !line.column.isEmpty()
                ? "base"
                : line.kind == Kind.PER_UNIT ? "per unit" : "");
        table.row(line.name, cells.toArray());
      }
      if (seen.size() > MOST_SHOWN) {
        table.say(
            "Of the {} levels of '{}', these are the {} largest. A run's {} has all.",
            seen.size(),
            term.get(0).column,
            MOST_SHOWN,
            FILE);
      }
    }
  }

  /** With enough digits to show how far it is from 1. */
  private static String factor(double value, Line line) {
    return Double.isNaN(value)
        ? ""
        : line.kind == Kind.PER_UNIT || value < 0.1 || value > 1e4
            ? Figures.figure(value, value - 1)
            : Figures.fixed(value, 3);
  }
}
