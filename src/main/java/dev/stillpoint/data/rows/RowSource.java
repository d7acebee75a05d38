package dev.stillpoint.data.rows;

import dev.stillpoint.InputException;
import dev.stillpoint.cluster.spark.Shared;
import dev.stillpoint.data.input.RowPosition;
import dev.stillpoint.math.linalg.Extra;
import dev.stillpoint.model.features.FeatureMapping;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * An input, ready to be parsed.
 *
 * @param name what messages call it
 * @param chunks not yet computed
 * @param mapping null if it follows from the indices that the chunks hold
 * @param keptTypes the SQL type of each column that is carried along
 * @param locator names a position for a message: the file and the line or row
 * @param cells null unless the input is a table
 */
public record RowSource(
    String name,
    JavaRDD<RowChunk> chunks,
    Layout layout,
    @Nullable FeatureMapping mapping,
    @Nullable String labelColumn,
    List<String> keptTypes,
    List<String> notes,
    Function<RowPosition, String> locator,
    @Nullable TableCells cells) {

  /** The cells that a table's chunks are made from. They are cached if its mapping was learnt. */
  public interface TableCells {
    /** The source anew, once it is known how it writes numbers and dates; null if this one is. */
    @Nullable RowSource afterSurvey();

    /** The names of the values that fall on some hashed features, the most frequent first. */
    Map<Integer, List<String>> valuesOn(Set<Integer> features);

    /** The same rows in the same partitions and order, made into something else. */
    JavaRDD<RowChunk> chunksFor(Shared<ReadTarget> target);

    /** The cell behind each key of an extra that has few. */
    Map<Double, String> textsOf(Extra extra);

    /** Drops the cache. */
    void release();
  }

  public static InputException noRows(String name) {
    return new InputException(name + " has no rows. Check the path, and the export that wrote it.");
  }

  /** For an input from which rows of weight 0 may have been dropped. */
  public static InputException noWeightedRows(String name) {
    return new InputException(
        name + " has no rows, or only rows of weight 0. Check the export that wrote it.");
  }

  /** How the chunks' partitions relate to the order of the rows. */
  public enum Layout {
    /** In order, and cut into the partitions that were asked for. */
    FINAL,
    /** In order. */
    ORDERED,
    /** In no order, but each chunk knows its place. */
    SCATTERED,
    /** Out of a shuffle. If one is computed again, rows may move or differ in their last bits. */
    SHUFFLED
  }
}
