package dev.stillpoint.run.report;

import static dev.stillpoint.run.report.Figures.text;

import dev.stillpoint.OptionText;
import dev.stillpoint.Setting;
import dev.stillpoint.run.report.Document.Part;
import dev.stillpoint.run.report.Document.Section;
import dev.stillpoint.run.training.Combination;
import dev.stillpoint.run.training.Study;
import dev.stillpoint.stats.stationarity.Cost;
import dev.stillpoint.stats.stationarity.Interval;
import dev.stillpoint.stats.stationarity.Observations;
import dev.stillpoint.stats.stationarity.Observations.Quantity;
import dev.stillpoint.stats.stationarity.Observations.Standing;
import dev.stillpoint.stats.stationarity.Rank;
import dev.stillpoint.stats.stationarity.Replicas;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;
import org.jspecify.annotations.Nullable;

/**
 * A study's combinations, ranked at equal steps, equal passes and equal bytes.
 *
 * @param measure what is ranked: the expected gradient norm, or E f where there is none
 * @param choosingReplicas those that chose each rule's step size; 0 if there was no choice
 * @param scoringReplicas the others
 */
public record Comparison(
    String measure, int choosingReplicas, int scoringReplicas, List<Table> rankings) {
  static final String HEADING = "The rankings";

  /** A run has stalled if f has fallen by less than this share of the most that it fell in any. */
  private static final double STALLED = 0.5;

  /** The settings whose defaults can differ between combinations. */
  private static final List<Setting> RESOLVED =
      List.of(Setting.SCHEDULE, Setting.STEP_SIZE, Setting.BATCH_SIZE, Setting.STEPS);

  /** Why a small score is no merit. */
  public enum Idle {
    DEAD,
    STALLED
  }

  /** The ranking at one budget, the best first. */
  public record Table(Cost.Unit unit, double budget, List<Entry> entries) {
    String title() {
      return text(
          "At equal {} ({})", unit, unit == Cost.Unit.PASSES ? budget : Figures.count(budget));
    }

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
      return level.isEmpty()
          ? first.title() + " is best"
          : text("no difference shown between {} and {}", first.title(), rivals);
    }
  }

  /**
   * A place in a ranking.
   *
   * @param combination its number, from 1
   * @param edgeOfGrid whether the step size was chosen, and is the smallest or largest on offer
   * @param objective E f; null if it is not known
   * @param defaults the settings that were not given, and that differ between the combinations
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

  /** Null for one combination, and if the costs are unknown. */
  static @Nullable Comparison of(Study study) {
    List<Combination> all = study.combinations();
    if (all.size() == 1 || !all.get(0).observations().hasCosts()) {
      return null;
    }
    Map<Map<Setting, Object>, List<Integer>> byRule = new LinkedHashMap<>();
    for (int run = 0; run < all.size(); run++) {
      Map<Setting, Object> rule = new HashMap<>(all.get(run).varied());
      rule.remove(Setting.STEP_SIZE);
      byRule.computeIfAbsent(rule, key -> new ArrayList<>()).add(run);
    }
    int replicas = study.options().replicas();
    List<List<Integer>> families =
        byRule.size() > 1 && replicas > 1
            ? List.copyOf(byRule.values())
            : IntStream.range(0, all.size()).mapToObj(List::of).toList();
    List<Double> grid = study.options().stepSize();
    int choosing = Rank.choosing(replicas, families);
    boolean byGradient = Replicas.areScoredByGradient(study.loaded().problem());
    double start =
        all.get(0).observations().mean(byGradient ? Quantity.GRADIENT_NORM : Quantity.OBJECTIVE, 0);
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
      @Nullable Idle[] idle =
          byGradient ? idle(ranked, scores, objectives, unit) : new Idle[all.size()];
      for (Rank place : Rank.rank(scores, families, run -> idle[run] != null, start)) {
        Map<Setting, Object> varied = all.get(place.run()).varied();
        boolean edge =
            choosing > 0
                && varied.get(Setting.STEP_SIZE) instanceof Double size
                && (size.equals(Collections.min(grid)) || size.equals(Collections.max(grid)));
        entries.add(
            new Entry(
                place.run() + 1,
                name(varied),
                place.score(),
                place.behindFirst(),
                place.behindPrevious(),
                edge,
                Double.isFinite(objectives[place.run()]) ? objectives[place.run()] : null,
                idle[place.run()],
                defaults(all, all.get(place.run()))));
      }
      tables.add(new Table(unit, study.budget().in(unit), entries));
    }
    return new Comparison(byGradient ? "E|grad f|" : "E f", choosing, replicas - choosing, tables);
  }

  /**
   * A small gradient is also that of a dead network, or of a run that has stalled on a plateau.
   * Stalling matters only where it would beat the run with the lowest f.
   */
  private static @Nullable Idle[] idle(
      List<Observations> all, List<double[]> scores, double[] objectives, Cost.Unit unit) {
    double start = all.get(0).mean(Quantity.OBJECTIVE, 0);
    int lowest =
        IntStream.range(0, objectives.length)
            .boxed()
            .min(Comparator.comparingDouble(run -> objectives[run]))
            .orElseThrow();
    @Nullable Idle[] idle = new Idle[objectives.length];
    for (int run = 0; run < idle.length; run++) {
      if (Arrays.stream(all.get(run).standings(Standing.DEAD, unit)).anyMatch(dead -> dead == 1)) {
        idle[run] = Idle.DEAD;
      } else if (start - objectives[run] < STALLED * Math.max(0, start - objectives[lowest])
          && StatUtils.mean(scores.get(run)) <= StatUtils.mean(scores.get(lowest))) {
        idle[run] = Idle.STALLED;
      }
    }
    return idle;
  }

  private static @Nullable String defaults(List<Combination> all, Combination one) {
    List<String> differing = new ArrayList<>();
    for (Setting setting : one.settings() == null ? List.<Setting>of() : RESOLVED) {
      long values =
          all.stream()
              .filter(other -> other.settings() != null)
              .map(other -> other.options().settings().get(setting))
              .distinct()
              .count();
      Object own = one.options().settings().get(setting);
      if (own != null && values > 1 && !one.varied().containsKey(setting)) {
        differing.add(
            setting.key()
                + " "
                + (own instanceof Double size ? Figures.rough(size) : OptionText.of(own)));
      }
    }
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
    for (Table ranking : rankings) {
      document.remark("{}: {}.", ranking.title(), ranking.verdict());
      Section table = part.section(ranking.title(), "");
      boolean withF = !measure.equals("E f");
      table.columns(
          "Combination", formula(), withF ? "E f" : "", "Behind the first", "Behind the one above");
      for (Entry one : ranking.entries) {
        table.row(
            text("{}. {}{}", table.rows.size() + 1, one.title(), one.edgeOfGrid ? " *" : ""),
            Double.isFinite(one.score.mean()) ? Figures.margin(one.score) : "diverged",
            withF ? one.objective : null,
            one.idle == null || !Double.isFinite(one.score.mean())
                ? inWords(one.behindFirst)
                : one.idle == Idle.DEAD ? "a layer died" : "stalled at a high f",
            inWords(one.behindPrevious));
      }
    }
    if (entries()
        .anyMatch(one -> one.defaults != null && one.defaults.contains(Setting.SCHEDULE.key()))) {
      document.remark(
          "The default schedules differ, and may decide the order. To compare the rules alone, give {}.",
          Setting.SCHEDULE);
    }
    Section first = part.sections.get(0);
    first.say(
        "Differences are paired, and their limits hold together with a chance of 95% in each ranking.");
    if (choosingReplicas > 0) {
      first.say(
          "Each rule's step size was chosen on {} replicas and scored on the other {}.",
          choosingReplicas,
          scoringReplicas);
    }
    if (entries().anyMatch(Entry::edgeOfGrid)) {
      first.say("A * marks a step size at an end of the list: a better one may lie beyond.");
    }
  }
}
