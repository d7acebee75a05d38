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
import dev.stillpoint.stats.stationarity.Score;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Replicas of a method, for each combination of the values in some lists.
 *
 * @param stepRule classes, or {@link #NONE}
 * @param clip lengths, or {@link #NONE}
 * @param train what all combinations share
 */
public record StudyOptions(
    int replicas,
    @Nullable Score score,
    @Nullable Double radius,
    List<Method> method,
    List<String> stepRule,
    List<Double> momentum,
    List<String> clip,
    List<Integer> localSteps,
    List<Compression> compress,
    List<Averaging> iterate,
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
          Setting.STEP_RULE,
          Setting.MOMENTUM,
          Setting.CLIP,
          Setting.LOCAL_STEPS,
          Setting.COMPRESS,
          ITERATE,
          Setting.SCHEDULE,
          EPSILON,
          SAMPLING,
          BATCH_SIZE,
          STEP_SIZE);

  /** In a list of step rules or of lengths to clip to, the run without one. */
  public static final String NONE = "none";

  private static final int MOST_COMBINATIONS = 256;

  /** Refuses a length that one run would. */
  public StudyOptions {
    clip.stream()
        .filter(one -> !one.equals(NONE))
        .forEach(one -> SgdOptions.DEFAULTS.with(Setting.CLIP, one));
  }

  /**
   * The options of each run. A setting that only some of the runs can take is left out of the
   * others.
   *
   * @throws InputException if one of them cannot work
   */
  public List<TrainOptions> combinations() {
    List<TrainOptions> all = List.of(train);
    for (Setting setting : LISTS) {
      if (settings().get(setting) instanceof List<?> given) {
        List<?> values = given.stream().distinct().toList();
        all =
            all.stream()
                .flatMap(
                    one ->
                        values.stream()
                            .map(value -> one.with(setting, NONE.equals(value) ? null : value)))
                .limit(100L * MOST_COMBINATIONS)
                .toList();
      }
    }
    boolean cut = all.size() == 100 * MOST_COMBINATIONS;
    all =
        all.stream()
            .map(one -> one.solver().method() == Method.AUTO ? one.with(METHOD, Method.SGD) : one)
            .map(StudyOptions::withIterate)
            .map(TrainOptions::withFixedPenalty)
            .toList();
    all = onlyWhere(all, one -> one.method() == Method.SGD, List.of(Setting.STEP_RULE));
    all =
        onlyWhere(
            all,
            one -> one.method() == Method.SGD && one.sgd().stepRule() == null,
            List.of(Setting.MOMENTUM, Setting.NESTEROV));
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
    all = onlyWhere(all, StudyOptions::takesPlainSteps, List.of(Setting.LOCAL_STEPS));
    all = onlyWhere(all, one -> one.method() != Method.LBFGS, List.of(BATCH_SIZE));
    all = onlyWhere(all, one -> !one.solver().takesAllRows(), List.of(SAMPLING));
    if (cut || all.size() > MOST_COMBINATIONS) {
      throw new InputException(
          "The lists make more than " + MOST_COMBINATIONS + " combinations. Shorten them.");
    }
    all.forEach(TrainOptions::check);
    return all;
  }

  private static boolean takesPlainSteps(TrainOptions one) {
    SgdOptions sgd = one.sgd();
    return one.method() == Method.SGD
        && sgd.stepRule() == null
        && sgd.momentumOrDefault() == 0
        && (sgd.compress() == null || sgd.compress().isNone());
  }

  /** The last iterate, unless an average is asked for. Other methods have no choice. */
  private static TrainOptions withIterate(TrainOptions one) {
    Averaging given = one.sgd().iterate();
    if (given == Averaging.BEST || given == Averaging.BEST_VALIDATION) {
      throw new InputException(
          "In a study, %s is last or an average: the best point would depend on which steps are measured."
              .formatted(ITERATE));
    }
    return given == null || given == Averaging.LAST
        ? one.with(ITERATE, one.method().isSgd() ? Averaging.LAST : null)
        : one;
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
