package dev.stillpoint.run.options;

import static dev.stillpoint.Setting.BATCH_SIZE;
import static dev.stillpoint.Setting.EPSILON;
import static dev.stillpoint.Setting.ITERATE;
import static dev.stillpoint.Setting.METHOD;
import static dev.stillpoint.Setting.SAMPLING;
import static dev.stillpoint.Setting.STEP_SIZE;

import dev.stillpoint.InputException;
import dev.stillpoint.Options;
import dev.stillpoint.Setting;
import dev.stillpoint.math.sampling.Compression;
import dev.stillpoint.math.sampling.Sampling;
import dev.stillpoint.optim.sgd.Averaging;
import dev.stillpoint.optim.sgd.Schedule;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Replicas of a method, for each combination of the values in some lists.
 *
 * @param train what all combinations share
 */
public record StudyOptions(
    int replicas,
    @Nullable String score,
    List<Method> method,
    List<Double> momentum,
    List<Compression> compress,
    List<Schedule> schedule,
    List<Double> epsilon,
    List<Sampling> sampling,
    List<BatchSize> batchSize,
    List<Double> stepSize,
    TrainOptions train)
    implements Options<StudyOptions> {
  public static final StudyOptions DEFAULTS = Options.defaults(StudyOptions.class);

  /** The settings that take a list, from the one that changes most slowly. */
  public static final List<Setting> LISTS =
      List.of(
          METHOD,
          Setting.MOMENTUM,
          Setting.COMPRESS,
          Setting.SCHEDULE,
          EPSILON,
          SAMPLING,
          BATCH_SIZE,
          STEP_SIZE);

  private static final int MOST_COMBINATIONS = 256;

  /**
   * The options of each run. A setting that only some of the runs can take is left out of the
   * others.
   *
   * @throws InputException if one of them cannot work
   */
  public List<TrainOptions> combinations() {
    if (train.sgd().iterate() != null && train.sgd().iterate() != Averaging.LAST) {
      throw new InputException(
          "A study measures the iterates themselves, so " + ITERATE + " can only be last.");
    }
    List<TrainOptions> all = List.of(train);
    for (Setting setting : LISTS) {
      if (settings().get(setting) instanceof List<?> given) {
        List<?> values = given.stream().distinct().toList();
        all =
            all.stream()
                .flatMap(one -> values.stream().map(value -> one.with(setting, value)))
                .limit(100L * MOST_COMBINATIONS)
                .toList();
      }
    }
    boolean cut = all.size() == 100 * MOST_COMBINATIONS;
    all =
        all.stream()
            .map(one -> one.solver().method() == Method.AUTO ? one.with(METHOD, Method.SGD) : one)
            .map(one -> one.with(ITERATE, one.method().isSgd() ? Averaging.LAST : null))
            .map(TrainOptions::withFixedPenalty)
            .toList();
    all =
        onlyWhere(
            all, one -> one.method() == Method.SGD, List.of(Setting.MOMENTUM, Setting.NESTEROV));
    all =
        onlyWhere(
            all,
            one -> one.method().isSgd(),
            Stream.of(Setting.values()).filter(SgdOptions.DEFAULTS::holds).toList());
    all =
        onlyWhere(
            all,
            one -> one.method().isSgd() || !one.network().isLinear(),
            List.of(Setting.RESCALE));
    all = onlyWhere(all, one -> one.method() != Method.LBFGS, List.of(BATCH_SIZE));
    all = onlyWhere(all, one -> !one.solver().takesAllRows(), List.of(SAMPLING));
    if (cut || all.size() > MOST_COMBINATIONS) {
      throw new InputException(
          "The lists make more than " + MOST_COMBINATIONS + " combinations. Shorten them.");
    }
    all.forEach(TrainOptions::check);
    return all;
  }

  /** If no run takes the settings they stay, to be refused. */
  private static List<TrainOptions> onlyWhere(
      List<TrainOptions> all, Predicate<TrainOptions> takes, List<Setting> settings) {
    if (all.stream().noneMatch(takes)) {
      return all;
    }
    return all.stream()
        .map(
            one -> {
              TrainOptions left = one;
              for (Setting setting : takes.test(one) ? List.<Setting>of() : settings) {
                left = left.with(setting, null);
              }
              return left;
            })
        .distinct()
        .toList();
  }
}
