package dev.stillpoint.run.report;

import static dev.stillpoint.run.report.Figures.text;

import dev.stillpoint.OptionText;
import dev.stillpoint.Setting;
import dev.stillpoint.run.report.Document.Part;
import dev.stillpoint.run.report.Document.Section;
import dev.stillpoint.run.training.Combination;
import dev.stillpoint.run.training.Study;
import dev.stillpoint.stats.stationarity.Cost;
import dev.stillpoint.stats.stationarity.Estimates;
import dev.stillpoint.stats.stationarity.Interval;
import dev.stillpoint.stats.stationarity.Observations;
import dev.stillpoint.stats.stationarity.Observations.Quantity;
import dev.stillpoint.stats.stationarity.Observations.Standing;
import dev.stillpoint.stats.stationarity.Rank;
import dev.stillpoint.stats.stationarity.Score;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;
import org.jspecify.annotations.Nullable;

/**
 * A study's combinations, ranked at equal steps, equal passes and equal bytes.
 *
 * @param measure the score as a formula
 * @param rounds whether some run takes local steps, so that its steps are called rounds
 * @param sharedSchedule whether all got a constant step size in place of their own defaults
 * @param choosingReplicas those that chose each rule's step size; 0 if there was no choice
 * @param scoringReplicas the others
 */
public record Comparison(
    Score score,
    String measure,
    boolean rounds,
    boolean sharedSchedule,
    int choosingReplicas,
    int scoringReplicas,
    List<Table> rankings) {
  static final String HEADING = "The rankings";

  /** A run has stalled if f has fallen by less than this share of the most that it fell in any. */
  private static final double STALLED = 0.5;

  /** These follow from others, or do not change a run. */
  private static final Set<Setting> UNNAMED =
      Set.of(Setting.SAMPLING, Setting.MEASURE_EVERY, Setting.EPSILON, Setting.PL_CONSTANT);

  /** Why a small score is no merit. */
  public enum Idle {
    DEAD,
    STALLED
  }

  /**
   * The ranking at one budget, the best first.
   *
   * @param idle the numbers of all combinations that have died or stalled, ranked or not
   * @param startObjective E f before any step; null from an earlier release
   */
  public record Table(
      Cost.Unit unit,
      double budget,
      List<Entry> entries,
      List<Integer> idle,
      @Nullable Double startObjective) {
    /** Who leads, and whether that is shown. */
    String verdict() {
      Entry first = entries.get(0);
      List<String> level =
          entries.stream()
              .filter(one -> one.behindFirst != null && !one.behindFirst.shown())
              .map(Entry::title)
              .toList();
      if (!Double.isFinite(first.score.mean())) {
        return "all diverged";
      } else if (first.idle != null) {
        return "none is best, since each has died, diverged or stalled";
      }
      String rivals = level.size() == 1 ? level.get(0) : level.size() + " others";
      boolean rose =
          startObjective != null && first.objective != null && first.objective > startObjective;
      return level.isEmpty()
          ? first.title() + " is best" + (rose ? ", though its E f is above the start's" : "")
          : text("no difference shown between {} and {}", first.title(), rivals);
    }
  }

  /**
   * A place in a ranking.
   *
   * @param combination its number, from 1
   * @param edgeOfGrid whether the step size was chosen, and is the smallest or largest on offer
   * @param objective E f; null if it is not known
   * @param defaults the settings that differ between the combinations, and are not in the name
   */
  public record Entry(
      int combination,
      String name,
      Interval score,
      Rank.@Nullable Difference behindFirst,
      Rank.@Nullable Difference behindPrevious,
      boolean edgeOfGrid,
      @Nullable Double objective,
      @Nullable Idle idle,
      @Nullable String defaults) {
    String title() {
      return defaults == null ? name : name + " (" + defaults + ")";
    }
  }

  private static boolean isAtEdge(Map<Setting, Object> varied, List<Double> grid) {
    return varied.get(Setting.STEP_SIZE) instanceof Double size
        && (size.equals(Collections.min(grid)) || size.equals(Collections.max(grid)));
  }

  /** The runs that differ only in their step size, if replicas can be spared to choose that. */
  private static List<List<Integer>> families(List<Combination> all, int replicas) {
    Map<Map<Setting, Object>, List<Integer>> byRule = new LinkedHashMap<>();
    for (int run = 0; run < all.size(); run++) {
      Map<Setting, Object> rule = new HashMap<>(all.get(run).varied());
      rule.remove(Setting.STEP_SIZE);
      byRule.computeIfAbsent(rule, key -> new ArrayList<>()).add(run);
    }
    return byRule.size() > 1 && replicas > 1
        ? List.copyOf(byRule.values())
        : IntStream.range(0, all.size()).mapToObj(List::of).toList();
  }

  /** Null if all combinations take the same steps, and if the costs are unknown. */
  static @Nullable Comparison of(Study study) {
    List<Combination> all = study.combinations();
    if (all.stream().map(Combination::options).distinct().count() == 1
        || !all.get(0).observations().hasCosts()) {
      return null;
    }
    int replicas = study.options().replicas();
    List<List<Integer>> families = families(all, replicas);
    int choosing = Rank.choosing(replicas, families);
    Score score = study.score();
    double start =
        all.get(0)
            .observations()
            .mean(score.isOfGradient() ? Quantity.GRADIENT_NORM : Quantity.OBJECTIVE, 0);
    // The replicas' starts can differ, so f falls from those of the replicas that score.
    double startObjective =
        StatUtils.mean(
            all.get(0).observations().at(Quantity.OBJECTIVE, 0), choosing, replicas - choosing);
    List<Table> tables = new ArrayList<>();
    for (Cost.Unit unit : Cost.Unit.values()) {
      List<Entry> entries = new ArrayList<>();
      List<Observations> ranked =
          IntStream.range(0, all.size()).mapToObj(run -> study.ranked(run, unit)).toList();
      List<double[]> scores =
          ranked.stream().map(one -> one.standings(Standing.SCORE, unit)).toList();
      double[] objectives =
          ranked.stream()
              .mapToDouble(
                  one ->
                      StatUtils.mean(
                          one.standings(Standing.OBJECTIVE, unit), choosing, replicas - choosing))
              .toArray();
      @Nullable Idle[] idle = idle(ranked, scores, startObjective, objectives, unit);
      IntToDoubleFunction shared =
          run ->
              score == Score.WEIGHTED
                  ? Math.sqrt(new Estimates(ranked.get(run)).varianceOfDraws())
                  : 0;
      for (Rank place : Rank.rank(scores, shared, families, run -> idle[run] != null, start)) {
        Map<Setting, Object> varied = all.get(place.run()).varied();

        entries.add(
            new Entry(
                place.run() + 1,
                name(varied),
                place.score(),
                place.behindFirst(),
                place.behindPrevious(),
                choosing > 0 && isAtEdge(varied, study.options().stepSize()),
                Double.isFinite(objectives[place.run()]) ? objectives[place.run()] : null,
                idle[place.run()],
                defaults(all, all.get(place.run()))));
      }
      List<Integer> numbers =
          IntStream.rangeClosed(1, idle.length)
              .filter(number -> idle[number - 1] != null)
              .boxed()
              .toList();
      tables.add(
          new Table(
              unit,
              study.budget().in(unit),
              entries,
              numbers,
              Double.isFinite(startObjective) ? startObjective : null));
    }
    String measure =
        switch (score) {
          case GRADIENT_NORM -> "E|grad f|";
          case WEIGHTED -> "Weighted E|grad f|";
          case OBJECTIVE -> "E f";
          case VALIDATION_LOSS -> "Validation loss";
        };
    boolean rounds = all.stream().anyMatch(Combination::takesLocalSteps);
    return new Comparison(
        score, measure, rounds, study.sharesSchedule(), choosing, replicas - choosing, tables);
  }

  /**
   * A small gradient is also that of a dead network, or of a run that has stalled on a plateau.
   * Stalling matters only where it would beat the run with the lowest f.
   */
  private static @Nullable Idle[] idle(
      List<Observations> all,
      List<double[]> scores,
      double start,
      double[] objectives,
      Cost.Unit unit) {
    int lowest =
        IntStream.range(0, objectives.length)
            .boxed()
            .min(Comparator.comparingDouble(run -> objectives[run]))
            .orElseThrow();
    @Nullable Idle[] idle = new Idle[objectives.length];
    for (int run = 0; run < idle.length; run++) {
      if (Arrays.stream(all.get(run).standings(Standing.DEAD, unit)).anyMatch(dead -> dead == 1)) {
        idle[run] = Idle.DEAD;
      } else if (all.get(run).score().isOfGradient()
          && objectives[run] > objectives[lowest]
          && start - objectives[run] < STALLED * Math.max(0, start - objectives[lowest])
          && StatUtils.mean(scores.get(run)) <= StatUtils.mean(scores.get(lowest))) {
        idle[run] = Idle.STALLED;
      }
    }
    return idle;
  }

  private static @Nullable String defaults(List<Combination> all, Combination one) {
    List<Map<Setting, Object>> rules =
        all.stream()
            .filter(other -> other.settings() != null)
            .map(other -> other.options().settings())
            .toList();
    Map<Setting, Object> own = one.settings() == null ? Map.of() : one.options().settings();
    List<String> differing = new ArrayList<>();
    own.forEach(
        (setting, value) -> {
          if (!UNNAMED.contains(setting)
              && !one.varied().containsKey(setting)
              && rules.stream().anyMatch(other -> !value.equals(other.get(setting)))) {
            differing.add(
                setting.key()
                    + " "
                    + (setting == Setting.STEP_SIZE
                        ? Figures.rough((Double) value)
                        : OptionText.of(value)));
          }
        });
    return differing.isEmpty() ? null : String.join(", ", differing);
  }

  /** A combination by the values that tell it from the others. */
  static String name(Map<Setting, Object> varied) {
    return varied.entrySet().stream()
        .map(
            option ->
                (option.getKey() == Setting.METHOD ? "" : option.getKey().key() + " ")
                    + OptionText.of(option.getValue()))
        .collect(Collectors.joining(", "));
  }

  /** The entries of all rankings. */
  Stream<Entry> entries() {
    return rankings.stream().flatMap(table -> table.entries.stream());
  }

  /** The rankings, without those that repeat an earlier one. */
  List<Table> distinct() {
    return rankings.stream().filter(table -> alike(table).get(0).equals(table)).toList();
  }

  private List<Table> alike(Table table) {
    return rankings.stream().filter(other -> other.entries.equals(table.entries)).toList();
  }

  /** What a ranking's budget counts. */
  String unit(Table table) {
    return rounds && table.unit == Cost.Unit.STEPS ? "rounds" : Figures.cell(table.unit);
  }

  /** Names every budget at which this is the ranking. */
  String title(Table table) {
    return alike(table).stream()
        .map(
            one ->
                text(
                    one.unit == Cost.Unit.BYTES ? "{} sent ({})" : "{} ({})",
                    unit(one),
                    one.unit == Cost.Unit.PASSES ? one.budget : Figures.count(one.budget)))
        .collect(Collectors.joining(", ", "At equal ", ""))
        .replaceFirst("(.*\\)), ", "$1 and ");
  }

  /** What is ranked, as a formula. */
  String formula() {
    return measure.replace("|grad f|", "‖∇f‖");
  }

  private static String inWords(Rank.@Nullable Difference difference) {
    if (difference == null) {
      return "";
    }
    String size =
        Figures.rough(difference.mean())
            + " ± "
            + Figures.rough(difference.high() - difference.mean());
    return difference.shown() ? size : "no difference shown (" + size + ")";
  }

  void describe(Document document) {
    Part part = document.part(HEADING);
    boolean withF = !measure.equals("E f");
    for (Table ranking : distinct()) {
      document.remark("{}: {}.", title(ranking), ranking.verdict());
      Section table = part.section(title(ranking), "").columns("Combination", formula());
      for (Entry one : ranking.entries) {
        int row = table.rows.size();
        table.row(
            text("{}. {}{}", row + 1, one.title(), one.edgeOfGrid ? " *" : ""),
            Double.isFinite(one.score.mean()) ? Figures.margin(one.score) : "diverged");
        if (withF) {
          table.extend(row, "E f", one.objective);
        }
        table.extend(
            row,
            "Behind the first",
            one.idle == null || !Double.isFinite(one.score.mean())
                ? inWords(one.behindFirst)
                : one.idle == Idle.DEAD ? "a layer died" : "stalled at a high f");
        if (ranking.entries.size() > 2) {
          table.extend(row, "Behind the one above", inWords(one.behindPrevious));
        }
      }
    }
    if (sharedSchedule) {
      document.remark(
          "All have a constant step size, since their default schedules differ. To compare those too, give {} constant,linear.",
          Setting.SCHEDULE);
    }
    Section first = part.sections.get(0);
    first.say(
        "Differences are paired by replica. With a chance of 95%, all of a ranking's differences are within their limits.");
    if (choosingReplicas > 0) {
      first.say(
          "Of combinations that differ only in step size, the best was chosen on {} replicas and scored on the other {}.",
          choosingReplicas,
          scoringReplicas);
    }
    if (entries().anyMatch(Entry::edgeOfGrid)) {
      first.say("A * marks a step size at an end of the list: a better one may lie beyond.");
    }
  }
}
