package dev.stillpoint.linalg;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What the driver knows of a {@link Shard}.
 *
 * @param entries the sum of {@link Rows#entries} over its blocks
 * @param weight the sum of its example weights
 * @param bytes its packed size
 * @param width the number of its columns
 * @param features the feature that each column stands for, ascending; null if column j is feature
 *     j. A shard that holds few of the features numbers its own, which keeps its messages short.
 * @param sparse whether all its blocks are {@link SparseRows}
 */
@SuppressWarnings("ArrayRecordComponent")
public record ShardInfo(
    int rows,
    long entries,
    double weight,
    long bytes,
    int width,
    int @Nullable [] features,
    boolean sparse)
    implements Serializable {}
