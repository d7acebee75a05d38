package dev.stillpoint.data.dataset;

import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.data.rows.Irregularities;
import dev.stillpoint.data.rows.RowBuffer;
import dev.stillpoint.data.rows.RowSource;
import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.model.Labels;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** Rows to score, cached and already checked for faults. */
public final class ScoringData implements AutoCloseable {
  private final ParsedInput parsed;
  private final JavaRDD<ScoringBlock> blocks;

  ScoringData(ParsedInput parsed, @Nullable Labels labels) {
    this.parsed = parsed;
    JavaRDD<NumberedChunk> chunks = parsed.numbered();
    if (parsed.source().layout() == RowSource.Layout.SCATTERED) {
      Ranges even = Ranges.even(parsed.rows(), chunks.getNumPartitions());
      chunks = Rdds.shuffle(chunks.keyBy(NumberedChunk::firstRow), even, true).values();
    }
    Labels coding = labels == null ? Labels.numeric() : labels;
    blocks =
        chunks.map(
            chunk ->
                new ScoringBlock(
                    block(chunk, coding), chunk.chunk().kept(), chunk.chunk().shares()));
  }

  private static Block block(NumberedChunk chunk, Labels labels) {
    Block coded = chunk.coded(labels.coder());
    if (!chunk.hasRates()) {
      return coded;
    }
    RowBuffer buffer = new RowBuffer();
    NumberedChunk.Part append =
        (row, label, weight) -> {
          coded.rows().forEach(row, buffer::add);
          buffer.addExtras(coded, row);
          buffer.endRow(label, weight);
        };
    chunk.forEach(coded, labels, row -> true, append);
    return buffer.pack(0);
  }

  /** In row order, within and across partitions. A row with a rate is there as two. */
  public JavaRDD<ScoringBlock> blocks() {
    return blocks;
  }

  public long rows() {
    return parsed.rows();
  }

  /** The SQL type that the text of each kept column stands for. */
  public List<String> keptTypes() {
    return parsed.source().keptTypes();
  }

  /** How many values had an index that the model does not know. */
  public long unknownValues() {
    return parsed.irregularities().timesOf(Irregularities.Kind.UNKNOWN_VALUE);
  }

  /** How many cells held a category that the model does not know. */
  public long unseenCategories() {
    return parsed.irregularities().unseenCategories();
  }

  /** What the reader detected, and one warning for each kind of value it ignored or filled in. */
  public List<String> notes() {
    return parsed.notesUnderMapping();
  }

  /** Drops the cache. */
  @Override
  public void close() {
    parsed.close();
  }
}
