package dev.stillpoint.data.rows;

import dev.stillpoint.math.linalg.Block;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive rows as one task read them, before the whole input's classes and indices are known.
 *
 * @param block a class label is its place in the info's spellings, and a rate is negated
 * @param kept for each row, the text of the columns to keep; empty if there are none
 * @param shares for each row, those of its hashed columns; empty unless they were asked for
 */
public record RowChunk(
    Block block, List<List<@Nullable String>> kept, List<double[]> shares, ChunkInfo info)
    implements Serializable {}
