package dev.stillpoint.parallel;

import dev.stillpoint.linalg.Block;
import dev.stillpoint.linalg.Extra;
import dev.stillpoint.sampling.Hash;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/**
 * Gives each row a fold from 0, whatever the partitions. A row that is never held out gets {@code
 * count}.
 *
 * @param classes how many to tell apart; 1 for none
 * @param key fixes the draws
 * @param table see the rule
 */
@SuppressWarnings("ArrayRecordComponent")
public record Folds(Rule rule, int count, int classes, long key, double[] table)
    implements Serializable {
  /** Every row gets 0. */
  public static final Folds NONE = new Folds(Rule.KEYS, 0, 1, 0, new double[0]);

  /** What decides a row's fold. A row's key is its {@link Extra#FOLD}. */
  public enum Rule {
    /** Its key's place in the table, which ascends. */
    KEYS,

    /** The entry of the table on which its key's hash falls. */
    GROUPS,

    /** Fold 0 with the chance in the table, drawn by its key or else its number. */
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

  /** Of a label as a {@link Block} holds it. */
  public int classOf(double label) {
    return classes == 1 ? 0 : Math.max(0, (int) label);
  }

  /** For each row of a shard. */
  public int[] assign(long firstRow, List<Block> blocks) {
    int[] folds = new int[blocks.stream().mapToInt(block -> block.rows().count()).sum()];
    Dealer dealer = rule == Rule.CLASSES && folds.length > 0 ? new Dealer(firstRow, this) : null;
    int at = 0;
    for (Block block : count == 0 ? List.<Block>of() : blocks) {
      double[] keys = block.extras().get(Extra.FOLD);
      for (int row = 0; row < block.rows().count(); row++, at++) {
        if (block.continuesRow(row)) {
          folds[at] = folds[at - 1];
        } else if (dealer != null) {
          folds[at] = block.weight(row) > 0 ? dealer.next(classOf(block.labels()[row])) : 0;
        } else {
          folds[at] =
              of(keys == null ? firstRow + at : Double.doubleToLongBits(keys[row]), firstRow);
        }
      }
    }
    return folds;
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
