package dev.stillpoint.rounds;

import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.linalg.Extra;
import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.math.sampling.Hash;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Gives each row a fold from 0, whatever the partitions. A row that is never held out gets {@code
 * count}.
 *
 * @param classes how many to tell apart; 1 for none
 * @param key fixes the draws
 * @param table see the rule
 * @param keyFeatures empty, or the first and the end of the features of which each row has one, and
 *     that one is its key
 * @param keptClasses those whose rows are never held out, ascending
 */
@SuppressWarnings("ArrayRecordComponent")
public record Folds(
    Rule rule,
    int count,
    int classes,
    long key,
    double[] table,
    double[] keyFeatures,
    double[] keptClasses)
    implements Serializable {
  /** Every row gets 0. */
  public static final Folds NONE = new Folds(Rule.KEYS, 0, 1, 0, new double[0]);

  /** What decides a row's fold. A row's key is its {@link Extra#FOLD}, or a feature. */
  public enum Rule {
    /** Its key's place in the table, which ascends. */
    KEYS,

    /** The entry of the table on which its key's hash falls. */
    GROUPS,

    /**
     * Fold 0 with the chance that begins the table, drawn by its key or else its number in the
     * input. Where rates have become two rows, each shard's first row follows, and then the number
     * in the input of each of those.
     */
    SHARE,

    /** The place in the table of its shard's first row. */
    SHARDS,

    /**
     * Its rank in its class: each {@code count} rows of a class in turn are dealt to all folds,
     * from a random one on. The table has the rows of each class, and then for each shard its first
     * row and the rows of each class before that.
     */
    CLASSES
  }

  public Folds(Rule rule, int count, int classes, long key, double[] table) {
    this(rule, count, classes, key, table, new double[0], new double[0]);
  }

  public Folds keyedBy(double[] features) {
    return new Folds(rule, count, classes, key, table, features, keptClasses);
  }

  public Folds keeping(double[] some) {
    return new Folds(rule, count, classes, key, table, keyFeatures, some);
  }

  /** Of a label as a {@link Block} holds it. */
  public int classOf(double label) {
    return classes == 1 ? 0 : Math.max(0, (int) label);
  }

  /** For each row of a shard. */
  public int[] assign(Shard shard) {
    int[] folds = new int[shard.rows()];
    if (count == 0 || folds.length == 0) {
      return folds;
    }
    long firstRow = shard.firstRow();
    Dealer dealer = rule == Rule.CLASSES ? new Dealer(firstRow, this) : null;
    boolean renumbered = rule == Rule.SHARE && table.length > 1;
    int shards = table.length / 2;
    long number =
        renumbered
            ? (long) table[shards + Arrays.binarySearch(table, 1, 1 + shards, (double) firstRow)]
            : firstRow;
    int at = 0;
    for (Block block : shard.blocks()) {
      double[] keys = keys(block, shard.features());
      for (int row = 0; row < block.rows().count(); row++, at++) {
        int c = classOf(block.labels()[row]);
        if (block.continuesRow(row)) {
          folds[at] = folds[at - 1];
          number += renumbered ? 0 : 1;
        } else if (dealer != null) {
          folds[at] = block.weight(row) > 0 ? dealer.next(c) : 0;
        } else {
          folds[at] = of(keys == null ? number++ : Double.doubleToLongBits(keys[row]), firstRow);
        }
        if (keptClasses.length > 0 && Arrays.binarySearch(keptClasses, c) >= 0) {
          folds[at] = count;
        }
      }
    }
    return folds;
  }

  private double @Nullable [] keys(Block block, int @Nullable [] features) {
    if (keyFeatures.length == 0) {
      return block.extras().get(Extra.FOLD);
    }
    double[] keys = new double[block.rows().count()];
    for (int row = 0; row < keys.length; row++) {
      int own = row;
      block
          .rows()
          .forEach(
              row,
              (column, value) -> {
                int feature = features == null ? column : features[column];
                if (value != 0 && feature >= keyFeatures[0] && feature < keyFeatures[1]) {
                  keys[own] = feature;
                }
              });
    }
    return keys;
  }

  private int of(long row, long firstRow) {
    return switch (rule) {
      case KEYS -> Arrays.binarySearch(table, Double.longBitsToDouble(row));
      case GROUPS -> (int) table[(int) Hash.below(key, Hash.at(0, row), table.length)];
      case SHARE -> Hash.uniform(key, row) < table[0] ? 0 : 1;
      case SHARDS, CLASSES -> Arrays.binarySearch(table, (double) firstRow);
    };
  }

  private static final class Dealer {
    private final Folds folds;
    private final long[] ranks;

    /** Where the rows that a class has left over begin: after those of the class before. */
    private final long[] firstLeftOver;

    Dealer(long firstRow, Folds folds) {
      this.folds = folds;
      int at = folds.classes;
      while (folds.table[at] != (double) firstRow) {
        at += folds.classes + 1;
      }
      ranks =
          Arrays.stream(folds.table, at + 1, at + 1 + folds.classes)
              .mapToLong(rank -> (long) rank)
              .toArray();
      firstLeftOver = new long[folds.classes];
      for (int c = 1; c < folds.classes; c++) {
        firstLeftOver[c] = firstLeftOver[c - 1] + (long) folds.table[c - 1];
      }
    }

    int next(int c) {
      long rank = ranks[c]++;
      long round = rank / folds.count;
      boolean whole = round < (long) folds.table[c] / folds.count;
      long first = whole ? Hash.below(Hash.at(folds.key, c), round, folds.count) : firstLeftOver[c];
      return (int) ((first + rank) % folds.count);
    }
  }
}
