package dev.stillpoint.model.features;

import dev.stillpoint.model.features.ColumnMapping.Encoding;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A mapping's look-up tables, from keys to features. Safe to share between threads. */
public final class FeatureIndex {
  /** 2^64 over the golden ratio, for multiplicative hashing. */
  public static final long GOLDEN = 0x9E3779B97F4A7C15L;

  private final FeatureMapping mapping;
  private final List<ColumnEncoder> encoders;

  /** The first feature of each column, and then of each cross. */
  private final int[] firstFeature;

  private final long[][] pairs;

  /** For a column that is hashed only in crosses, the checksum of each key's name. */
  private final long[][] checksums;

  public FeatureIndex(FeatureMapping mapping) {
    this.mapping = mapping;
    List<ColumnMapping> columns = mapping.columns();
    encoders =
        columns.stream()
            .map(column -> new ColumnEncoder(column, mapping.rules().of(column.name())))
            .toList();
    firstFeature = mapping.firstFeatures();
    pairs = new long[mapping.crosses().size()][];
    checksums = new long[columns.size()][0];
    for (int x = 0; x < pairs.length; x++) {
      Cross cross = mapping.crosses().get(x);
      pairs[x] = cross.pairs().stream().mapToLong(Long::longValue).toArray();
      for (int c : cross.hashed() ? new int[] {cross.first(), cross.second()} : new int[0]) {
        checksums[c] =
            IntStream.range(0, columns.get(c).keys())
                .mapToLong(key -> ColumnEncoder.checksum(columns.get(c).nameOf(key)))
                .toArray();
      }
    }
  }

  public FeatureMapping mapping() {
    return mapping;
  }

  public ColumnEncoder encoder(int column) {
    return encoders.get(column);
  }

  /** The feature of a column's key. */
  public int feature(int column, long key) {
    return isHashed(column)
        ? bucket(key)
        : firstFeature[column] + mapping.columns().get(column).placeOf((int) key);
  }

  /** The feature of a pair in a cross that is not hashed, or -1. */
  public int featureOfPair(int cross, long pair) {
    int at = Arrays.binarySearch(pairs[cross], pair);
    return at < 0 ? -1 : firstFeature[encoders.size() + cross] + at;
  }

  /** Stored models depend on this function: it must never change. */
  int bucketOfPair(Cross cross, long firstKey, long secondKey) {
    long both = (checksum(cross.first(), firstKey) << 32 | checksum(cross.second(), secondKey));
    long mixed = both * GOLDEN;
    return bucket(mixed ^ (mixed >>> 32));
  }

  /** The checksum of the name of a key, in a column that is hashed or in a hashed cross. */
  public long checksum(int column, long key) {
    return isHashed(column) ? key : checksums[column][(int) key];
  }

  private boolean isHashed(int column) {
    return mapping.columns().get(column).encoding() == Encoding.HASHED;
  }

  /** Stored models depend on this function: it must never change. */
  private int bucket(long hash) {
    return mapping.firstBucket() + (int) ((hash * GOLDEN) >>> (64 - mapping.hashBits()));
  }
}
