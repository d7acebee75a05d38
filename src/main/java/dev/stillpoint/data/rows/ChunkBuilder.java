package dev.stillpoint.data.rows;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.cluster.spark.Shared;
import dev.stillpoint.data.input.InputFault;
import dev.stillpoint.data.input.RowHash;
import dev.stillpoint.data.input.RowPosition;
import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.linalg.DenseRows;
import dev.stillpoint.math.linalg.Extra;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.HashedShares;
import dev.stillpoint.model.features.RowFeatures;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Takes rows from a reader of any format, checks and hashes them, and makes chunks of them. */
public final class ChunkBuilder implements RowFeatures.Sink {
  private static final int KEPT_CHARACTERS = 2_000_000;

  private final RowBuffer buffer = new RowBuffer();

  private final @Nullable LabelTally tally;
  private final boolean numericLabels;
  private final Loss.Range range;
  private final @Nullable FeatureMapping mapping;
  private final HashedShares.@Nullable Tally hashed;
  private final boolean sharesAlone;
  private final @Nullable Shared<double[]> weights;

  private double label = Double.NaN;
  private double weight = 1;
  private long rowHash;

  private List<List<@Nullable String>> kept = new ArrayList<>();
  private List<double[]> shares = new ArrayList<>();
  private long keptCharacters;
  private long hash;
  private long power = 1;
  private boolean hasIndexZero;
  private int largestIndex = -1;
  private Irregularities irregularities = new Irregularities();

  ChunkBuilder(ReadTarget target, Supplier<RowPosition> position) {
    ReadTarget.LabelRules rules = target.labelRules();
    numericLabels = target.labelKind() == Labels.Kind.NUMERIC;
    tally = rules == null || numericLabels ? null : new LabelTally(rules, position);
    mapping = target.mapping();
    range = rules == null ? Loss.Range.ANY : rules.range();
    HashedShares wanted = target.shares();
    hashed = wanted == null ? null : wanted.new Tally();
    sharesAlone = target.sharesAlone();
    weights = target.weights();
  }

  /** Sets the open row's label from its text, if labels are read at all. */
  public void label(String text) {
    if (tally != null) {
      label = tally.read(text);
      rowHash += tally.hash();
    } else if (numericLabels && !Double.isNaN(Cells.number(text))) {
      label(Cells.number(text));
    } else if (numericLabels) {
      throw Cells.isGap(text)
          ? LabelTally.missingLabel()
          : new InputException(
              "the label %s is not a finite number. Correct it, or for classes use %2$s logistic or %2$s softmax."
                  .formatted(Cells.quote(text), Setting.LOSS));
    }
  }

  /** Sets the open row's regression target. */
  public void label(double target) {
    if (!range.admits(target)) {
      throw new InputException(
          "the label is %s, and this %s takes only labels %s. Correct it, or choose another loss."
              .formatted(
                  Cells.category(target),
                  Setting.LOSS,
                  range.admits(0)
                      ? "from 0 up"
                      : "above 0 (%s tweedie:1.5 takes zeros too)".formatted(Setting.LOSS)));
    }
    label = target;
    rowHash += RowHash.entry(-1, target);
  }

  public void weight(@Nullable Object cell) {
    weight = Cells.number(cell);
    if (!(weight >= 0)) {
      throw new InputException(
          "the weight is %s. Make it a finite number, 0 or more."
              .formatted(Cells.isGap(cell) ? "missing" : Cells.quote(cell)));
    }
  }

  public void extra(Extra extra, double value) {
    if (value == Double.NEGATIVE_INFINITY && !Double.isNaN(label)) {
      throw new InputException(
          "the exposure is 0, in which nothing can happen, but the label is not 0. Correct one of them, or delete the row.");
    }
    buffer.addExtra(extra, value);
    rowHash = RowHash.mix(rowHash) + RowHash.entry(-3, value);
  }

  /** Adds a finite value to the open row, under its index as the input wrote it. */
  @Override
  public void add(int index, double value) {
    if (hashed != null) {
      hashed.add(index, value);
    }
    if (!sharesAlone) {
      buffer.add(index, value);
    }
  }

  @Override
  public void owner(int place) {
    if (hashed != null) {
      hashed.owner(place);
    }
  }

  @Override
  public void unseenPair(int cross, long pair) {
    irregularities.countUnseenPair();
  }

  /**
   * Adds finite values, under firstIndex plus their indices or, if those are null, their places.
   */
  public void addAll(int firstIndex, int @Nullable [] indices, double[] values) {
    buffer.addAll(firstIndex, indices, values);
  }

  public void keep(List<@Nullable String> cells) {
    kept.add(cells);
    for (String cell : cells) {
      keptCharacters += (cell == null ? 0 : cell.length()) + 32;
      rowHash = RowHash.mix(rowHash) + (cell == null ? 1 : RowHash.text(cell));
    }
  }

  public Irregularities irregularities() {
    return irregularities;
  }

  public void endRow() {
    if (tally != null) {
      tally.endRow(weight);
      if (label < 0) {
        irregularities.countRate();
      }
    }
    if (hashed != null) {
      double[] ofRow = hashed.take();
      shares.add(ofRow);
      keptCharacters += (long) Double.BYTES * ofRow.length;
    }
    buffer.sortRow(mapping != null && mapping.hashBits() > 0);
    hasIndexZero |= buffer.lowestIndex() == 0;
    largestIndex = Math.max(largestIndex, buffer.highestIndex());
    if (mapping != null) {
      int first = mapping.firstIndex();
      if (buffer.lowestIndex() < first) {
        throw new InputException(
            "the row has index 0, but the training data counted from 1, so every feature would be misread. Add 1 to every index. If both count from 0, write 0:0 in a training row and train again.");
      }
      int unknown = buffer.clipRow(first, first + mapping.size() - 1);
      irregularities.count(Irregularities.Kind.UNKNOWN_VALUE, unknown, () -> "");
    }
    rowHash += buffer.endRow(label, weight);

    hash += power * RowHash.mix(rowHash + RowHash.entry(-2, weight));
    power *= RowHash.BASE;
    rowHash = 0;
  }

  public boolean isFull() {
    return buffer.isFull() || keptCharacters >= KEPT_CHARACTERS;
  }

  /** Takes out the closed rows. */
  RowChunk build(RowPosition start, @Nullable InputFault fault) {
    // Most files count from 1. If another chunk proves otherwise, this one is packed again.
    int firstIndex = mapping != null ? mapping.firstIndex() : hasIndexZero ? 0 : 1;
    Block packed = buffer.pack(firstIndex);
    Block block = weights == null ? packed : margins(packed, weights.value());
    var info =
        new ChunkInfo(
            start,
            block.rows().count(),
            block.bytes(),
            hash,
            firstIndex,
            hasIndexZero,
            largestIndex,
            tally == null ? List.of() : tally.drain(),
            irregularities,
            fault);
    RowChunk chunk = new RowChunk(block, kept, shares, info);
    clear();
    return chunk;
  }

  private static Block margins(Block block, double[] weights) {
    int count = block.rows().count();
    double[] margins = new double[count];
    block.rows().margins(IntStream.range(0, count).toArray(), count, weights, 1, margins);
    return block.with(new DenseRows(count, 1, margins), block.labels(), block.weights());
  }

  private void clear() {
    kept = new ArrayList<>();
    shares = new ArrayList<>();
    keptCharacters = 0;
    hash = 0;
    power = 1;
    hasIndexZero = false;
    largestIndex = -1;
    irregularities = new Irregularities();
  }
}
