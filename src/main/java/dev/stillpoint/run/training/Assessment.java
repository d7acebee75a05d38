package dev.stillpoint.run.training;

import dev.stillpoint.ClusterException;
import dev.stillpoint.InputException;
import dev.stillpoint.data.dataset.PackedDataset;
import dev.stillpoint.data.scoring.Evaluation;
import dev.stillpoint.math.linalg.Moments;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Threshold;
import dev.stillpoint.model.metrics.Effects;
import dev.stillpoint.model.metrics.Quality;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.question.FeatureMeans;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A model, and what the data says of it.
 *
 * @param deviations each feature's standard deviation, which turns a weight into an effect
 * @param quality on rows that were held out; null if none were
 * @param hashedValues the values behind the strongest hashed features, in order of effect
 * @param training on the training rows; null unless the model is of a table, with a log link
 * @param constantLoss the best constant's on the training rows; NaN unless the labels alone give it
 */
@SuppressWarnings("ArrayRecordComponent")
public record Assessment(
    Model model,
    double[] deviations,
    @Nullable Quality quality,
    Map<Integer, List<String>> hashedValues,
    @Nullable Quality training,
    double constantLoss) {
  /** Of a model alone. */
  Assessment(Model model, double[] deviations) {
    this(model, deviations, null, Map.of(), null, Double.NaN);
  }

  /** Scores the validation rows, and finds what the page shows of the features. */
  static Assessment of(LoadedProblem loaded, Model model) {
    double[] deviations = deviations(loaded.problem().data());
    double constantLoss =
        model.offsets().isNone() ? loaded.problem().statistics().constantLoss() : Double.NaN;
    PackedDataset validation = loaded.inputs().data().validation();
    boolean rated =
        model.architecture().loss().hasLogLink() && !model.mapping().columns().isEmpty();
    if (validation != null || rated || model.mapping().firstBucket() < model.mapping().size()) {
      loaded.freeSlots();
    }
    return new Assessment(
        model,
        deviations,
        validation == null ? null : quality(model, validation),
        hashedValues(loaded, new Effects(model, deviations)),
        rated ? quality(model, loaded.data()) : null,
        constantLoss);
  }

  private static Quality quality(Model model, PackedDataset rows) {
    return Evaluation.of(model, Threshold.EVEN, rows.blocks()).withRows(rows.inputRows());
  }

  /** Over the training rows. One pass, unless the solver has made it. */
  public static double[] deviations(Data data) {
    FeatureMeans.Answer sums = data.recall(new FeatureMeans()).run();
    return IntStream.range(0, data.shape().features())
        .mapToDouble(
            j ->
                Moments.deviation(sums.means()[j], sums.meanSquares()[j]) / data.columns().power(j))
        .toArray();
  }

  /** The model does not depend on them, so it is kept even if the rows cannot be read again. */
  private static Map<Integer, List<String>> hashedValues(LoadedProblem loaded, Effects effects) {
    List<Integer> strongest =
        effects.largest(loaded.data().mapping().firstBucket()).stream()
            .map(effects::featureOf)
            .toList();
    Map<Integer, List<String>> values = new LinkedHashMap<>();
    try {
      Map<Integer, List<String>> found = loaded.data().valuesOn(Set.copyOf(strongest));
      strongest.forEach(feature -> values.put(feature, found.getOrDefault(feature, List.of())));
    } catch (InputException | ClusterException e) {
      loaded.note("The page lacks the values behind the hashed features: " + e.getMessage());
    }
    return values;
  }

  public Assessment withQuality(Quality other) {
    return new Assessment(model, deviations, other, hashedValues, training, constantLoss);
  }
}
