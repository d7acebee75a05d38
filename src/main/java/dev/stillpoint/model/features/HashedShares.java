package dev.stillpoint.model.features;

import dev.stillpoint.model.features.ColumnMapping.Encoding;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Splits what the hash buckets add to a linear model's outputs among the columns and crosses that
 * share them. A packed row no longer tells whose entry is in a bucket, so this is done as the cells
 * are read. The share of the t-th of those in output c is at t * outputs + c.
 *
 * @param weights that of feature j in output c is at j * outputs + c
 */
@SuppressWarnings("ArrayRecordComponent")
public record HashedShares(FeatureMapping mapping, double[] weights, int outputs)
    implements Serializable {
  /** The places of what is hashed, counting the mapping's columns and then its crosses. */
  private static List<Integer> owners(FeatureMapping mapping) {
    List<Integer> places = new ArrayList<>();
    List<ColumnMapping> columns = mapping.columns();
    for (int c = 0; c < columns.size() + mapping.crosses().size(); c++) {
      if (c < columns.size()
          ? columns.get(c).encoding() == Encoding.HASHED && !columns.get(c).crossedOnly()
          : mapping.crosses().get(c - columns.size()).hashed()) {
        places.add(c);
      }
    }
    return places;
  }

  /** The names of the hashed columns and crosses, in the order of their shares. */
  public static List<String> names(FeatureMapping mapping) {
    return owners(mapping).stream().map(place -> name(mapping, place)).toList();
  }

  private static String name(FeatureMapping mapping, int place) {
    int columns = mapping.columns().size();
    if (place < columns) {
      return mapping.columns().get(place).name();
    }
    Cross cross = mapping.crosses().get(place - columns);
    return name(mapping, cross.first()) + ":" + name(mapping, cross.second());
  }

  /** Adds up the shares of one row after another, for one thread. */
  public final class Tally implements RowFeatures.Sink {
    private final int firstBucket = mapping.firstBucket();
    private final int[] startOf = new int[mapping.columns().size() + mapping.crosses().size()];
    private final double[] shares;
    private int start;

    public Tally() {
      List<Integer> owners = owners(mapping);
      for (int t = 0; t < owners.size(); t++) {
        startOf[owners.get(t)] = t * outputs;
      }
      shares = new double[owners.size() * outputs];
    }

    @Override
    public void owner(int place) {
      start = startOf[place];
    }

    @Override
    public void add(int feature, double value) {
      for (int c = 0; feature >= firstBucket && c < outputs; c++) {
        shares[start + c] += weights[feature * outputs + c] * value;
      }
    }

    /** The shares of the entries since the last call. */
    public double[] take() {
      double[] taken = shares.clone();
      Arrays.fill(shares, 0);
      return taken;
    }
  }
}
