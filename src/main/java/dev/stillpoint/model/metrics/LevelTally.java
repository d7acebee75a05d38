package dev.stillpoint.model.metrics;

import dev.stillpoint.math.linalg.Rows;
import dev.stillpoint.math.objective.Family;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.ColumnMapping.Encoding;
import dev.stillpoint.model.features.Cross;
import dev.stillpoint.model.features.FeatureMapping;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A regression's actual and expected sums, over all rows and by each column's levels. Tallies of
 * different rows merge. Hashed columns, arrays and columns that are only crossed have no levels.
 */
public final class LevelTally implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Each plain number costs a look-up in every row, so only the first so many have levels. */
  private static final int MOST_NUMBERS = 50;

  private final Loss loss;
  private final ColumnTally[] columns;
  private final LevelSums all = new LevelSums();

  /** Pearson's statistic: the sum of w (y - mean)^2 / V(mean). */
  private double pearson;

  /** Whole weights are frequencies, as they are by default for a coefficient's standard error. */
  private double weights;

  private boolean fractional;

  /** The open row, the column that its entries have reached, and whether that has had one. */
  private final LevelSums row = new LevelSums();

  private int next;
  private boolean found;

  public LevelTally(Model model) {
    loss = model.architecture().loss();
    FeatureMapping mapping = model.mapping();
    List<ColumnMapping> known = columnsOf(mapping);
    Set<String> binned =
        known.stream()
            .filter(column -> column.encoding() == Encoding.BINS && !column.crossedOnly())
            .map(ColumnMapping::name)
            .collect(Collectors.toSet());
    List<ColumnTally> tallies = new ArrayList<>();
    int numbers = 0;
    for (int c = 0, first = 0; c < known.size(); first += known.get(c++).width()) {
      ColumnMapping column = known.get(c);
      boolean listed =
          !column.crossedOnly()
              && switch (column.encoding()) {
                case BINS, CATEGORIES -> true;
                case NUMBER, LOG -> !binned.contains(column.name()) && numbers++ < MOST_NUMBERS;
                case HASHED, POSITIONS -> false;
              };
      if (listed) {
        tallies.add(ColumnTally.of(c, first, column));
      }
    }
    int[] starts = mapping.firstFeatures();
    for (int x = 0; x < mapping.crosses().size(); x++) {
      Cross cross = mapping.crosses().get(x);
      if (known.get(cross.first()).discrete() && known.get(cross.second()).discrete()) {
        tallies.add(ColumnTally.ofCross(x, starts[known.size() + x], cross.pairs().size()));
      }
    }
    columns = tallies.toArray(ColumnTally[]::new);
  }

  /** The features of a short vector count as plain numbers. */
  private static List<ColumnMapping> columnsOf(FeatureMapping mapping) {
    return mapping.kind() == FeatureMapping.Kind.TABLE || mapping.size() > MOST_NUMBERS
        ? mapping.columns()
        : mapping.names().stream().map(name -> ColumnMapping.number(name, 0)).toList();
  }

  /**
   * Adds one of some rows, whose column j is the model's feature j.
   *
   * @param output the model's, with the offset
   * @param exposure 1 without a log link
   */
  public void add(Rows rows, int at, double output, double label, double weight, double exposure) {
    if (weight * exposure == 0) {
      return;
    }
    double mean = output;
    double variance = 1;
    if (loss instanceof Family family && loss.hasLogLink()) {
      mean = family.mean(output);
      variance = mean / family.residualWeight(output);
    }
    row.rows = 1;
    row.exposure = weight * exposure;
    row.actual = weight * label;
    row.expected = weight * mean;
    row.variance = weight * variance;
    pearson += weight * (label - mean) * (label - mean) / variance;
    weights += weight;
    fractional |= weight != Math.rint(weight);
    all.add(row);
    if (columns.length > 0) {
      next = 0;
      rows.forEach(at, this::addEntry);
      reach(Integer.MAX_VALUE);
    }
  }

  private void addEntry(int feature, double value) {
    reach(feature);
    if (next < columns.length && feature >= columns[next].first) {
      columns[next].add(row, feature, value);
      found = true;
    }
  }

  /** Closes the open row's columns that end before a feature. */
  private void reach(int feature) {
    for (; next < columns.length && columns[next].end <= feature; next++) {
      if (!found) {
        columns[next].addAbsent(row);
      }
      found = false;
    }
  }

  public void merge(LevelTally other) {
    all.add(other.all);
    pearson += other.pearson;
    weights += other.weights;
    fractional |= other.fractional;
    for (int c = 0; c < columns.length; c++) {
      columns[c].merge(other.columns[c]);
    }
  }

  public Level overall() {
    return all.level("", "", dispersion());
  }

  /** Those that some row has, in the order of the model's columns and of their values. */
  public List<Level> levels(FeatureMapping mapping) {
    List<ColumnMapping> known = columnsOf(mapping);
    return Arrays.stream(columns)
        .flatMap(column -> column.levels(known, mapping, dispersion()).stream())
        .filter(level -> level.rows() > 0)
        .toList();
  }

  /**
   * Among rare events Pearson's estimate is mostly far too low, so counts get at least Poisson's.
   */
  private double dispersion() {
    return Math.max(
        pearson / (fractional ? (double) all.rows : weights), loss.equals(Losses.POISSON) ? 1 : 0);
  }
}
