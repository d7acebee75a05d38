package dev.stillpoint.data.table;

import dev.stillpoint.InputException;
import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.cluster.spark.Shared;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.data.rows.Irregularities;
import dev.stillpoint.math.linalg.Extra;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.FeatureIndex;
import dev.stillpoint.model.features.FeatureMapping;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.commons.math3.util.MathArrays;
import org.apache.spark.api.java.JavaRDD;

/** How large each value or range of a column is: its rows' weight, times their exposure if any. */
final class LevelSizes {
  private LevelSizes() {}

  /**
   * By key, for the wanted ones of a mapping's columns. One pass over the cells, if any is wanted.
   *
   * @param allPlaces of the mapping's columns in the table
   */
  static SortedMap<Integer, double[]> of(
      WeightedTable rows,
      List<ColumnMapping> columns,
      List<Integer> allPlaces,
      List<Integer> wanted,
      ReadOptions options) {
    SortedMap<Integer, double[]> sizes = new TreeMap<>();
    if (wanted.isEmpty()) {
      return sizes;
    }
    List<Integer> places = wanted.stream().map(allPlaces::get).toList();
    FeatureMapping bare =
        FeatureMapping.table(wanted.stream().map(c -> columns.get(c).alone()).toList(), 0);
    FeatureMapping mapping = rows.rules().applyTo(bare, places, Map.of());
    // Only counts and amounts are in proportion to the exponential of their offsets.
    List<ColumnRoles.Carried> offsets =
        rows.roles().extras().stream()
            .filter(extra -> extra.column().extra() == Extra.OFFSET)
            .filter(
                extra ->
                    options.needs().labelRange() != Loss.Range.ANY
                        && !options.formatTwoReferences())
            .toList();
    JavaRDD<CellCursor> cursors = rows.under(mapping, places).cursors();
    try (var shared = Shared.of(cursors.context(), mapping)) {
      double[] all =
          Rdds.reduce(
              cursors.map(cells -> sums(cells, shared.value(), places, offsets, options)),
              MathArrays::ebeAdd);
      int first = 0;
      for (int c : wanted) {
        sizes.put(c, Arrays.copyOfRange(all, first, first + columns.get(c).keys()));
        first += columns.get(c).keys();
      }
      return sizes;
    }
  }

  private static double[] sums(
      CellCursor cells,
      FeatureMapping mapping,
      List<Integer> places,
      List<ColumnRoles.Carried> offsets,
      ReadOptions options) {
    var features = new FeatureCells(cells, places, new FeatureIndex(mapping), options, true);
    double[] sums = new double[mapping.size()];
    Irregularities unused = new Irregularities();
    try {
      while (cells.advance()) {
        double offset = 0;
        for (ColumnRoles.Carried extra : offsets) {
          offset += extra.column().read(cells.number(extra.place()), () -> null);
        }
        double size = cells.weight() * Math.exp(offset);
        features.read((feature, value) -> sums[feature] += size, unused);
      }
    } catch (InputException e) {
      Arrays.fill(sums, 0); // The full read finds the same fault, and reports it.
    }
    return sums;
  }
}
