package dev.stillpoint.run.report;

import static dev.stillpoint.run.report.Figures.text;

import dev.stillpoint.Setting;
import dev.stillpoint.optim.sgd.Averaging;
import dev.stillpoint.optim.sgd.Schedule;
import dev.stillpoint.optim.sgd.SgdSettings;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.report.Document.Section;
import dev.stillpoint.run.training.Combination;
import dev.stillpoint.run.training.LoadedProblem;
import dev.stillpoint.run.training.Planning;
import dev.stillpoint.run.training.Study;
import dev.stillpoint.stats.stationarity.Constants;
import dev.stillpoint.stats.stationarity.Interval;
import dev.stillpoint.stats.stationarity.Observations;
import dev.stillpoint.stats.stationarity.PlBound;
import dev.stillpoint.stats.stationarity.Triple;
import dev.stillpoint.stats.stationarity.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The plans that bring E f - f* within a gap under the Polyak-Lojasiewicz condition.
 *
 * @param given whether the constant is the user's word
 */
public record PlSummary(
    double gap,
    @Nullable String failedHypothesis,
    double constant,
    boolean given,
    List<Candidate> candidates) {
  /** The shortest plan of one schedule, with the triple that gives it. */
  public record Candidate(Number steps, double stepSize, Schedule schedule, Triple.Source source) {
    static Candidate of(PlBound.Budget plan) {
      Triple.Source source = plan.bound().triple().source();
      return new Candidate(Figures.whole(plan.steps()), plan.stepSize(), plan.schedule(), source);
    }
  }

  /**
   * A study's E f(x_T) - f* beside its bound. The limits also allow for what is not known of f*.
   *
   * @param startGap the same at the start; null from an earlier release
   * @param failedHypothesis why there is no bound after all
   */
  public record Check(
      double constant,
      double bound,
      Interval gap,
      @Nullable Double startGap,
      @Nullable Verdict verdict,
      @Nullable String failedHypothesis) {

    String inWords() {
      return verdict == null
          ? "there is no PL bound, since " + failedHypothesis
          : text(
              "{}: E f - f* {} {}, and the bound is {}, with m = {}",
              state(),
              startGap == null ? "ends at" : text("goes from {} to", startGap),
              gap,
              bound,
              constant);
    }

    /** The verdict, if there is one, as a clause. */
    String state() {
      return "the PL bound "
          + ConvexCheck.predicate(verdict, startGap != null && bound >= startGap);
    }
  }

  static PlSummary of(LoadedProblem loaded, TrainOptions options, double gap) {
    Optional<String> failed = Planning.failedPlHypothesis(loaded, options);
    if (failed.isPresent()) {
      return new PlSummary(gap, failed.get(), Double.NaN, false, List.of());
    }
    Constants constants = Planning.constants(loaded, options);
    double m = Planning.plConstant(loaded, options);
    return new PlSummary(
        gap,
        null,
        m,
        options.sgd().plConstant() != null,
        Stream.of(Schedule.CONSTANT, Schedule.PL)
            .map(schedule -> PlBound.shortest(constants, m, schedule, gap))
            .sorted(Comparator.comparingDouble(PlBound.Budget::steps))
            .map(Candidate::of)
            .toList());
  }

  /** One for each combination of a study that has ended; null where there is no PL constant. */
  static List<@Nullable Check> checks(Study study) {
    List<@Nullable Check> checks = new ArrayList<>();
    PlBound.Optimum optimum = null;
    for (Combination one : study.combinations()) {
      Constants constants = one.constants();
      SgdSettings settings = one.settings();
      if (one.plConstant() == 0 || constants == null || settings == null || settings.steps() == 0) {
        checks.add(null);
        continue;
      }
      if (optimum == null) {
        var runs = study.combinations().stream().map(Combination::observations).toList();
        optimum = PlBound.Optimum.of(one.plConstant(), runs, study.optimum());
      }
      checks.add(check(one, constants, settings, optimum));
    }
    return checks;
  }

  private static Check check(
      Combination one, Constants constants, SgdSettings settings, PlBound.Optimum optimum) {
    double m = one.plConstant();
    double bound = PlBound.lowest(constants, m, settings.stepSizes(), settings.steps());
    String failed;
    if (optimum.refutes()) {
      failed = "the measured points show that " + Setting.PL_CONSTANT + " is too large";
    } else if (optimum.high() < constants.lowerBound() * (1 - 1e-12)) {
      failed = "f fell below " + Setting.LOWER_BOUND;
    } else if (Double.isInfinite(bound)) {
      var limits = PlBound.candidates(constants, m).mapToDouble(PlBound::largestStepSize);
      failed = "the step size is above 1/H = " + Figures.stepSize(limits.max().orElseThrow());
    } else {
      double[] last = one.observations().at(Observations.Quantity.OBJECTIVE, settings.steps());
      Interval gap = optimum.gap(Interval.of(last));
      double startGap =
          one.observations().mean(Observations.Quantity.OBJECTIVE, 0) - optimum.high();
      return new Check(m, bound, gap, startGap, optimum.verdict(gap, bound), null);
    }
    return new Check(m, Double.NaN, Interval.NONE, null, null, failed);
  }

  void describe(Section section) {
    if (failedHypothesis != null) {
      section.say(
          "No plan under the Polyak-Lojasiewicz (PL) condition, since {}.", failedHypothesis);
      return;
    }
    section.say(
        "For E f - f* <= {} at the last step, under the PL condition with {} = {}:",
        gap,
        given ? "your own m" : "m",
        constant);
    for (Candidate plan : candidates) {
      section.row(
          Figures.cell(plan.schedule),
          options(plan.steps, plan.stepSize, plan.schedule, Averaging.LAST));
    }
  }

  /** The options that run a plan, with all the digits of its step size. */
  static String options(Number steps, double stepSize, Schedule schedule, Averaging iterate) {
    return text("{} {} {} {} ", Setting.STEPS, "" + steps, Setting.STEP_SIZE, "" + stepSize)
        + text("{} {} {} {}", Setting.SCHEDULE, schedule, Setting.ITERATE, iterate);
  }
}
