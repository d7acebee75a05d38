package dev.stillpoint.data;

import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/**
 * Rows to score, already checked for faults.
 *
 * @param blocks in row order, within and across partitions; cached
 * @param unknownValues how many values had an index that the model does not know
 * @param unseenCategories how many cells held a category that the model does not know
 * @param notes what the reader detected, with one warning for each of the two counts above 0
 */
public record ScoringData(
    JavaRDD<ScoringBlock> blocks,
    long rows,
    long unknownValues,
    long unseenCategories,
    List<String> notes)
    implements AutoCloseable {
  /** Drops the cache. */
  @Override
  public void close() {
    Jobs.release(blocks);
  }
}
