package dev.stillpoint.training;

import static dev.stillpoint.training.TrainOptions.BATCH_SIZE;
import static dev.stillpoint.training.TrainOptions.EPSILON;
import static dev.stillpoint.training.TrainOptions.ITERATE;
import static dev.stillpoint.training.TrainOptions.METHOD;
import static dev.stillpoint.training.TrainOptions.SAMPLING;
import static dev.stillpoint.training.TrainOptions.STEP_SIZE;

import dev.stillpoint.InputException;
import dev.stillpoint.optim.Iterate;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The options of plans and studies: those of {@link TrainOptions} that apply, and a few more. */
public final class StudyOptions {
  public static final Option<Integer> REPLICAS =
      Option.of("replicas", "N", Values.count(1, 100_000), "Independent runs from one start.")
          .byDefault("32");
  public static final Option<Double> TARGET_GAP =
      Option.of(
          "target-gap",
          "G",
          Values::positive,
          "For a convex objective, also plan for E f - f* <= G. Default: the value of --epsilon.");
  public static final Option<Double> RADIUS =
      Option.of(
          "radius",
          "R",
          Values::positive,
          "Your own bound on the distance from the start to the optimum, for --target-gap.");

  /** The options that take a list in a study. Each has the name of the one that takes a value. */
  static final List<Option<? extends List<?>>> LISTS =
      List.of(listOf(EPSILON), listOf(SAMPLING), listOf(BATCH_SIZE), listOf(STEP_SIZE));

  public static final List<OptionGroup> OF_PLAN =
      List.of(
          OptionGroup.of("Plan", EPSILON, TrainOptions.LOWER_BOUND, TARGET_GAP, RADIUS),
          DataOptions.ALL,
          TrainOptions.OBJECTIVE,
          NetworkOptions.ALL,
          OptionGroup.of(
              "Method", METHOD, BATCH_SIZE, SAMPLING, TrainOptions.INIT, TrainOptions.SEED),
          TrainOptions.EXECUTION);

  public static final List<OptionGroup> OF_STUDY =
      List.of(
          TrainOptions.OUTPUT,
          OptionGroup.of(
              "Study",
              REPLICAS,
              TrainOptions.STEPS,
              TrainOptions.EPOCHS,
              TrainOptions.MEASURE_EVERY,
              TrainOptions.LOWER_BOUND),
          new OptionGroup(
              "Lists with commas, of which each combination is run", List.copyOf(LISTS)),
          DataOptions.ALL,
          TrainOptions.OBJECTIVE,
          NetworkOptions.ALL,
          OptionGroup.of(
              "Method",
              METHOD,
              TrainOptions.SCHEDULE,
              ITERATE,
              TrainOptions.INIT,
              TrainOptions.SEED),
          TrainOptions.EXECUTION);

  private static final int MOST_COMBINATIONS = 256;

  private StudyOptions() {}

  private static <T> Option<List<T>> listOf(Option<T> one) {
    return Option.of(one.name(), one.label() + ",...", Values.listOf(one.parser()), one.help());
  }

  /**
   * The options of each run of a study, with one value in place of each list.
   *
   * @throws InputException if one of them cannot work
   */
  public static List<Options> combinations(Options given) {
    if (given.find(METHOD).orElse(Method.SGD) != Method.SGD) {
      throw new InputException("A study is of sgd, so it does not go with --method svrg.");
    } else if (given.find(ITERATE).orElse(Iterate.LAST) != Iterate.LAST) {
      throw new InputException(
          "A study measures the iterates themselves, so --iterate can only be last.");
    }
    List<Options> all = List.of(given.with(METHOD, Method.SGD).with(ITERATE, Iterate.LAST));
    for (Option<? extends List<?>> list : LISTS) {
      if (given.has(list)) {
        List<?> values = given.get(list).stream().distinct().toList();
        if ((long) all.size() * values.size() > MOST_COMBINATIONS) {
          throw new InputException(
              "The lists make more than " + MOST_COMBINATIONS + " combinations. Shorten them.");
        }
        all =
            all.stream()
                .flatMap(options -> values.stream().map(value -> options.with(list, value)))
                .toList();
      }
    }
    List<Options> distinct = withoutSamplingOfAllRows(all);
    distinct.forEach(TrainOptions::check);
    return distinct;
  }

  /** Among other batch sizes, gradient descent is run once and not once for each sampler. */
  private static List<Options> withoutSamplingOfAllRows(List<Options> all) {
    if (all.stream().allMatch(SgdSetup::takesAll)) {
      return all;
    }
    Set<Object> seen = new HashSet<>();
    return all.stream()
        .map(options -> SgdSetup.takesAll(options) ? options.without(SAMPLING) : options)
        .filter(options -> seen.add(options.describe(LISTS)))
        .toList();
  }
}
