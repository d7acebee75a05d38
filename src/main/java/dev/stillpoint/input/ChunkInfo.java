package dev.stillpoint.input;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the driver learns of a {@link RowChunk}.
 *
 * @param hash of the rows as they were read; see {@link RowHash}
 * @param firstIndex the index that the chunk's column 0 stands for
 * @param largestIndex the largest index read, or -1
 * @param spellings the class labels, in order of appearance
 * @param fault what ended the reading after these rows
 */
@DefaultSerializer(JavaSerializer.class)
public record ChunkInfo(
    RowPosition start,
    int rows,
    long bytes,
    long hash,
    int firstIndex,
    int largestIndex,
    List<Spelling> spellings,
    Counts counts,
    CodingMismatches mismatches,
    @Nullable InputFault fault)
    implements Serializable {

  /** A label as it was written, where it first was, in how many rows, and of what weight. */
  public record Spelling(String text, RowPosition first, long rows, ExactSum weight)
      implements Serializable {
    /** With the rows of a later spelling of the same class. */
    Spelling plus(Spelling later) {
      ExactSum both = new ExactSum();
      both.add(weight);
      both.add(later.weight);
      return new Spelling(text, first, rows + later.rows, both);
    }
  }

  /**
   * Values that could not be taken as they stood.
   *
   * @param firstUnseen the first of the unseen categories, or empty
   */
  public record Counts(
      long unknownValues,
      long rowsBelowFirstIndex,
      long unseenCategories,
      String firstUnseen,
      long filledGaps)
      implements Serializable {
    public static final Counts NONE = new Counts(0, 0, 0, "", 0);

    public Counts plus(Counts other) {
      return new Counts(
          unknownValues + other.unknownValues,
          rowsBelowFirstIndex + other.rowsBelowFirstIndex,
          unseenCategories + other.unseenCategories,
          unseenCategories > 0 ? firstUnseen : other.firstUnseen,
          filledGaps + other.filledGaps);
    }

    public List<String> warnings() {
      List<String> warnings = new ArrayList<>();
      if (unknownValues > 0) {
        warnings.add("ignored " + Phrases.count(unknownValues, "value") + " of unknown features.");
      }
      if (rowsBelowFirstIndex > 0) {
        warnings.add(
            "index 0 is in "
                + Phrases.count(rowsBelowFirstIndex, "row")
                + ", but the training data counted from 1. If this file counts from 0, every"
                + " feature is misread: renumber it.");
      }
      if (unseenCategories > 0) {
        warnings.add(
            "scored %s of unseen categories as zero, such as %s."
                .formatted(Phrases.count(unseenCategories, "cell"), firstUnseen));
      }
      if (filledGaps > 0) {
        warnings.add("filled " + Phrases.count(filledGaps, "gap") + " with the training mean.");
      }
      return warnings;
    }
  }
}
