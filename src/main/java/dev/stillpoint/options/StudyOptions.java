package dev.stillpoint.options;

import static dev.stillpoint.Setting.BATCH_SIZE;
import static dev.stillpoint.Setting.EPSILON;
import static dev.stillpoint.Setting.ITERATE;
import static dev.stillpoint.Setting.METHOD;
import static dev.stillpoint.Setting.REPLICAS;
import static dev.stillpoint.Setting.SAMPLING;
import static dev.stillpoint.Setting.STEP_SIZE;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.sampling.Sampling;
import dev.stillpoint.solver.sgd.Iterate;
import java.util.List;

/**
 * Replicas of sgd, for each combination of the values in four lists.
 *
 * @param train what all combinations share
 */
public record StudyOptions(
    int replicas,
    List<Double> epsilon,
    List<Sampling> sampling,
    List<BatchSize> batchSize,
    List<Double> stepSize,
    TrainOptions train)
    implements Options<StudyOptions> {
  public static final StudyOptions DEFAULTS =
      new StudyOptions(32, List.of(), List.of(), List.of(), List.of(), TrainOptions.DEFAULTS);

  /** The settings that take a list, from the one that changes most slowly. */
  public static final List<Setting> LISTS = List.of(EPSILON, SAMPLING, BATCH_SIZE, STEP_SIZE);

  private static final int MOST_COMBINATIONS = 256;

  public StudyOptions {
    Numbers.within(REPLICAS, replicas, 1, 100_000);
  }

  public StudyOptions over(TrainOptions shared) {
    return new StudyOptions(replicas, epsilon, sampling, batchSize, stepSize, shared);
  }

  /**
   * The options of each run.
   *
   * @throws InputException if one of them cannot work
   */
  public List<TrainOptions> combinations() {
    Method method = train.solver().method();
    if (method != Method.AUTO && method != Method.SGD) {
      throw new InputException(
          "A study is of sgd, so it does not go with %s %s."
              .formatted(METHOD, OptionText.of(method)));
    } else if (train.sgd().iterate() != null && train.sgd().iterate() != Iterate.LAST) {
      throw new InputException(
          "A study measures the iterates themselves, so " + ITERATE + " can only be last.");
    }
    List<TrainOptions> all = List.of(train.with(METHOD, Method.SGD).with(ITERATE, Iterate.LAST));
    for (Setting setting : LISTS) {
      if (settings().get(setting) instanceof List<?> given) {
        List<?> values = given.stream().distinct().toList();
        if ((long) all.size() * values.size() > MOST_COMBINATIONS) {
          throw new InputException(
              "The lists make more than " + MOST_COMBINATIONS + " combinations. Shorten them.");
        }
        all =
            all.stream()
                .flatMap(one -> values.stream().map(value -> one.with(setting, value)))
                .toList();
      }
    }
    if (!all.stream().allMatch(one -> one.solver().takesAllRows())) {
      // Among other batch sizes, gradient descent is run once and not once for each sampler.
      all =
          all.stream()
              .map(one -> one.solver().takesAllRows() ? one.with(SAMPLING, null) : one)
              .distinct()
              .toList();
    }
    all.forEach(TrainOptions::check);
    return all;
  }
}
