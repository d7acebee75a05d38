package dev.stillpoint.run.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stillpoint.stats.stationarity.Interval;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;

/** A plot, by default of a logarithmic quantity against the step, as the page's script draws it. */
final class Chart {
  /** A long curve keeps its extremes in this many even buckets, and as many logarithmic ones. */
  private static final int BUCKETS = 100;

  /** The pen of a line that belongs to no curve. */
  private static final int GREY = -1;

  final String title;
  final String note;
  private final ObjectNode json =
      JsonNodeFactory.instance.objectNode().put("x", "step").put("logY", true);
  private final ArrayNode series = json.putArray("series");

  /** The script gives each pen a colour, a dash and a marker. */
  private int pen = -1;

  private boolean hasCurve;

  Chart(String title, String verticalAxis, String note) {
    json.put("y", verticalAxis);
    this.title = title;
    this.note = note;
  }

  /** For values of either sign. Call it before adding a curve. */
  Chart linear() {
    json.put("logY", false);
    return this;
  }

  /** Puts this quantity, on a logarithmic scale, in place of the step. */
  Chart against(String quantity) {
    json.put("x", quantity).put("logX", true);
    return this;
  }

  /** As {@link #against}, with both scales linear. */
  Chart along(String quantity) {
    json.put("x", quantity);
    return linear();
  }

  /** Calls the steps rounds, if they are the horizontal axis. */
  void countRounds() {
    if (json.path("x").asText().equals("step")) {
      json.put("x", "round");
    }
  }

  /** Chooses the next curve's pen, so that a thing can look the same in several charts. */
  Chart pen(int next) {
    pen = next - 1;
    return this;
  }

  /** Adds a curve with the next pen. Its x must not fall; what the axis cannot show is left out. */
  Chart line(String label, double[] x, double[] y) {
    pen++;
    hasCurve |= add(label, x, y).length > 0;
    return this;
  }

  /** As {@link #line}, with a band between two limits. */
  Chart band(String label, double[] x, double[] y, double[] low, double[] high) {
    pen++;
    int[] kept = add(label, x, y);
    if (kept.length > 0) {
      hasCurve = true;
      put(last(), "low", low, kept);
      put(last(), "high", high, kept);
    }
    return this;
  }

  /** The same, with an interval at each x. */
  Chart band(String label, double[] x, Collection<Interval> y) {
    return band(
        label,
        x,
        y.stream().mapToDouble(Interval::mean).toArray(),
        y.stream().mapToDouble(Interval::low).toArray(),
        y.stream().mapToDouble(Interval::high).toArray());
  }

  /** Adds one open marker that belongs to the last curve. */
  Chart point(String label, double x, double y) {
    return guide(label, new double[] {x}, new double[] {y});
  }

  /** Adds a thin dashed line, with the colour and the marker of the last curve. */
  Chart guide(String label, double[] x, double[] y) {
    if (add(label, x, y).length > 0) {
      last().put("dashed", true);
    }
    return this;
  }

  /** A dashed line at one height, from step 0 to this one. */
  Chart level(String label, long steps, double height) {
    return reference(label, new double[] {0, (double) steps}, new double[] {height, height});
  }

  /** Adds a dashed line at one x, as high as the curves so far. */
  Chart mark(String label, double x) {
    DoubleSummaryStatistics heights = new DoubleSummaryStatistics();
    for (String field : List.of("y", "low", "high")) {
      for (JsonNode curve : series.findValues(field)) {
        StreamSupport.stream(curve.spliterator(), false)
            .filter(JsonNode::isNumber)
            .forEach(y -> heights.accept(y.doubleValue()));
      }
    }
    return reference(label, new double[] {x, x}, new double[] {heights.getMin(), heights.getMax()});
  }

  /** As {@link #guide}, but grey, for a line that belongs to no curve. */
  Chart reference(String label, double[] x, double[] y) {
    pen = GREY;
    return guide(label, x, y);
  }

  boolean isEmpty() {
    return !hasCurve;
  }

  /** What the script reads. */
  String json() {
    return json.toString();
  }

  private ObjectNode last() {
    return (ObjectNode) series.get(series.size() - 1);
  }

  private int[] add(String label, double[] x, double[] y) {
    boolean log = json.path("logY").asBoolean();
    IntPredicate shown = i -> Double.isFinite(y[i]) && (y[i] > 0 || !log);
    int[] kept = thin(IntStream.range(0, x.length).filter(shown).toArray(), y);
    if (kept.length > 0) {
      ObjectNode curve = series.addObject().put("label", label).put("pen", pen);
      put(curve, "x", x, kept);
      put(curve, "y", y, kept);
    }
    return kept;
  }

  private static void put(ObjectNode curve, String name, double[] values, int[] kept) {
    ArrayNode array = curve.putArray(name);
    Arrays.stream(kept)
        .forEach(i -> array.add(Double.isFinite(values[i]) ? Double.valueOf(values[i]) : null));
  }

  /** Keeps both ends and every spike, however many rows there are. */
  private static int[] thin(int[] rows, double[] y) {
    if (rows.length <= 4 * BUCKETS) {
      return rows;
    }
    BitSet kept = new BitSet();
    kept.set(rows[0]);
    kept.set(rows[rows.length - 1]);
    keepExtremes(rows, y, k -> (long) rows.length * k / BUCKETS, kept);
    keepExtremes(rows, y, k -> (long) Math.pow(rows.length, (double) k / BUCKETS), kept);
    return kept.stream().toArray();
  }

  private static void keepExtremes(int[] rows, double[] y, IntToLongFunction edge, BitSet kept) {
    for (int k = 0; k < BUCKETS; k++) {
      int from = (int) edge.applyAsLong(k);
      int lowest = rows[from];
      int highest = lowest;
      for (int at = from, to = (int) edge.applyAsLong(k + 1); at < to; at++) {
        lowest = y[rows[at]] < y[lowest] ? rows[at] : lowest;
        highest = y[rows[at]] > y[highest] ? rows[at] : highest;
      }
      kept.set(lowest);
      kept.set(highest);
    }
  }
}
