package dev.stillpoint.run.report;

import static dev.stillpoint.run.report.Figures.count;
import static dev.stillpoint.run.report.Figures.figure;
import static dev.stillpoint.run.report.Figures.rough;
import static dev.stillpoint.run.report.Figures.text;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.stillpoint.OptionText;
import dev.stillpoint.Setting;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.solver.Measurement;
import dev.stillpoint.optim.solver.Outcome;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.run.folder.RunSummary;
import dev.stillpoint.run.options.ObjectiveOptions;
import dev.stillpoint.run.report.Document.Part;
import dev.stillpoint.run.tuning.PathPoint;
import dev.stillpoint.run.tuning.Search;
import dev.stillpoint.run.tuning.Tuning;
import dev.stillpoint.stats.folds.Metric;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The choice of a search, and the exact figures of the chosen model on all rows.
 *
 * @param folds 1 for a single split
 * @param steps the penalties that were tried
 * @param passes over the rows, each shared by the models that needed it
 * @param validation of the held-out rows at the chosen penalty
 */
public record TuneSummary(
    Candidate selected,
    Candidate best,
    Metric metric,
    int folds,
    int fits,
    Outcome outcome,
    double objective,
    double gradientNorm,
    double gap,
    boolean gapProven,
    double loss,
    double validationLoss,
    long steps,
    double passes,
    String method,
    @Nullable String repeatWith,
    @JsonUnwrapped ModelSummary model,
    QualitySummary validation) {
  static final String CHOICE = "The choice of the penalty";
  static final String HELD_OUT = "The chosen penalty on the held-out rows";

  /** A penalty, with its held-out metric. */
  public record Candidate(double lambda, double l1Ratio, double mean, double standardError) {
    static Candidate of(PathPoint point) {
      return new Candidate(
          point.lambda(), point.l1Ratio(), point.metric().mean(), point.metric().standardError());
    }

    String score() {
      return figure(mean, Double.NaN, 6);
    }
  }

  public static TuneSummary of(Search search, Tuning tuning) {
    Result result = search.result();
    Measurement end = result.measurement();
    Metric metric = search.options().metric();
    return new TuneSummary(
        Candidate.of(search.chosen()),
        Candidate.of(PathPoint.best(search.points(), metric)),
        metric,
        search.chosen().folds().length,
        search.fits(),
        result.outcome(),
        end.objective(),
        end.gradientNorm(),
        end.gap(),
        result.gapProven(),
        end.loss(),
        search.chosen().loss().mean(),
        search.steps(),
        (double) search.passes(),
        search.method(),
        repeatWith(search.fit().options().objective()),
        ModelSummary.of(tuning.assessment().model()),
        QualitySummary.of(Objects.requireNonNull(tuning.assessment().quality())));
  }

  private static String repeatWith(ObjectiveOptions chosen) {
    Penalty penalty = chosen.penalty();
    return "%s %s %s %s %s %s"
        .formatted(
            Setting.L2,
            penalty.l2(),
            Setting.L1,
            penalty.l1(),
            Setting.PENALTY_SCALE,
            OptionText.of(chosen.scale()));
  }

  /** The text for the terminal. */
  public List<String> lines(RunSummary run) {
    Document document = new Document();
    describe(document, run);
    return document.lines();
  }

  void describe(Document document, RunSummary run) {
    String split = folds == 1 ? "one split" : folds + " folds";
    String chose = text("lambda {} at L1 ratio {}", selected.lambda, selected.l1Ratio);
    document.headline = model.headline(validation.lead() + " on the held-out rows");
    document.remark(validation.verdict("held-out rows"));
    document.remark(model.sentence());
    document.remark("Tried {} penalties on {}, and chose {}.", steps, split, chose);
    validation.describe(document.part(HELD_OUT));
    document.part(TrainSummary.MODEL);
    Part part = document.part(CHOICE);
    String choice =
        best.equals(selected)
            ? "the best on the held-out rows"
            : "within one standard error of the best, {}, which scores {} ± {}";
    part.fact(
        "Lambda", selected.lambda, choice, best.lambda, best.score(), rough(best.standardError));
    part.fact(
        "Held-out " + metric.words(),
        selected.score(),
        "standard error " + rough(selected.standardError));
    Sections.closeness(part, objective, gap, gapProven);
    if (repeatWith != null) {
      document.remark("To train this model without a search, give {}.", repeatWith);
    }
    String work = "in {} shared passes and {} s, with the {} engine";
    part.fact("Fits", fits, work, count(passes), run.seconds().train(), run.engine());
  }
}
