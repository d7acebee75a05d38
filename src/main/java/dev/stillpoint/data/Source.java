package dev.stillpoint.data;

import dev.stillpoint.model.FeatureMapping;
import java.util.List;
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
 */
record Source(
    String name,
    JavaRDD<Chunk> chunks,
    Layout layout,
    @Nullable FeatureMapping mapping,
    @Nullable String labelColumn,
    List<String> keptTypes,
    List<String> notes,
    Function<Position, String> locator) {

  /** How the chunks' partitions relate to the order of the rows. */
  enum Layout {
    /** In order, and cut into the partitions that were asked for. */
    FINAL,
    /** In order. */
    ORDERED,
    SCATTERED
  }
}
