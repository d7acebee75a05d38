package dev.stillpoint.data.rows;

import dev.stillpoint.cluster.spark.Shared;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.features.EarlierFeatures;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.HashedShares;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to make of the rows.
 *
 * @param labelRules null if labels are not read
 * @param mapping the features to produce; null to learn them from the data
 * @param keep columns whose text is carried along
 * @param earlier the features that a learnt mapping must have too
 * @param shares null unless each row's are wanted
 * @param sharesAlone whether the rows then need no features
 * @param weights if not null, a row is kept as one column: its margin under these
 */
public record ReadTarget(
    @Nullable LabelRules labelRules,
    @Nullable FeatureMapping mapping,
    List<String> keep,
    EarlierFeatures earlier,
    @Nullable HashedShares shares,
    boolean sharesAlone,
    @Nullable Shared<double[]> weights)
    implements Serializable {

  /**
   * How to read labels.
   *
   * @param known the labels to accept; null to learn them from the data
   * @param map rules of the form FROM=TO
   * @param rates whether a number between 0 and 1 is the share of a row that is of class 1
   */
  public record LabelRules(
      Labels.Kind kind, @Nullable Labels known, List<String> map, boolean rates, Loss.Range range)
      implements Serializable {}

  public static ReadTarget of(
      @Nullable LabelRules labels, @Nullable FeatureMapping mapping, List<String> keep) {
    return new ReadTarget(
        labels, mapping, List.copyOf(keep), EarlierFeatures.NONE, null, false, null);
  }

  /** Learns the mapping, and labels that are taken as they stand. */
  public static ReadTarget learning(Labels.Kind kind, Loss.Range range) {
    return of(new LabelRules(kind, null, List.of(), false, range), null, List.of());
  }

  public static Labels.Kind labelKindOf(Loss loss) {
    if (loss.isRegression()) {
      return Labels.Kind.NUMERIC;
    }
    return loss.isBinary() ? Labels.Kind.BINARY : Labels.Kind.MULTICLASS;
  }

  /** Null if labels are not read. */
  public Labels.@Nullable Kind labelKind() {
    return labelRules == null ? null : labelRules.kind();
  }

  /** The labels to accept, if they are not learnt. */
  public @Nullable Labels labels() {
    return labelRules == null ? null : labelRules.known();
  }

  public ReadTarget withMapping(FeatureMapping learnt) {
    return new ReadTarget(
        labelRules, learnt, keep, EarlierFeatures.NONE, shares, sharesAlone, weights);
  }

  public ReadTarget withShares(@Nullable HashedShares wanted, boolean alone) {
    return new ReadTarget(labelRules, mapping, keep, earlier, wanted, alone, weights);
  }

  public ReadTarget withMarginsUnder(@Nullable Shared<double[]> some) {
    return new ReadTarget(labelRules, mapping, keep, earlier, shares, sharesAlone, some);
  }
}
