package dev.stillpoint.data.dataset;

import dev.stillpoint.math.linalg.Block;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive rows to score.
 *
 * @param block column j is the model's feature j; the labels are NaN unless they were asked for
 * @param kept for each row, the text of the columns to keep, or null as in Parquet; empty if there
 *     are none
 * @param shares for each row, those of its hashed columns; empty unless they were asked for
 */
public record ScoringBlock(Block block, List<List<@Nullable String>> kept, List<double[]> shares)
    implements Serializable {}
