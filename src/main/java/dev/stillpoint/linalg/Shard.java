package dev.stillpoint.linalg;

import java.io.Serializable;
import java.util.List;

/**
 * The rows of one partition: a consecutive range of the data set's rows, which may be empty.
 *
 * @param firstRow the number of its first row in the whole data set
 * @param width its blocks use the columns from 0 up to this; see {@link ShardInfo#features}
 */
public record Shard(long firstRow, int width, List<Block> blocks) implements Serializable {
  public int rows() {
    return blocks.stream().mapToInt(block -> block.rows().count()).sum();
  }

  /** A copy with each column multiplied by its factor. */
  public Shard scaled(double[] factors) {
    return new Shard(
        firstRow,
        width,
        blocks.stream()
            .map(
                block ->
                    new Block(
                        block.rows().map((j, value) -> value * factors[j]),
                        block.labels(),
                        block.weights()))
            .toList());
  }
}
