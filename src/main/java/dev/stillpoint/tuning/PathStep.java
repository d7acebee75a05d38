package dev.stillpoint.tuning;

import dev.stillpoint.folds.HeldOut;
import dev.stillpoint.parallel.driver.Data;
import dev.stillpoint.parallel.driver.Inquiry;
import dev.stillpoint.problem.Penalty;
import dev.stillpoint.problem.Problem;
import dev.stillpoint.solver.Result;
import dev.stillpoint.solver.batch.BatchSettings;
import dev.stillpoint.solver.path.SharedFits;
import dev.stillpoint.solver.path.Trail;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Fits and scores all models of a search at one penalty, a group at a time. */
final class PathStep {
  final double l1Ratio;
  final double lambda;
  final List<Trail> trails;

  /** By model, and by those that are scored. */
  final List<Result> results = new ArrayList<>();

  final List<HeldOut.Scores> scores = new ArrayList<>();

  private final Splits splits;
  private final List<Problem> problems;
  private final BatchSettings settings;
  private final int groupSize;
  private @Nullable SharedFits fits;

  PathStep(
      Splits splits,
      double l1Ratio,
      double lambda,
      Penalty penalty,
      List<Trail> trails,
      BatchSettings settings,
      int groupSize) {
    this.splits = splits;
    this.l1Ratio = l1Ratio;
    this.lambda = lambda;
    this.trails = trails;
    this.settings = settings;
    this.groupSize = groupSize;
    problems =
        splits.problems().stream()
            .map(
                one -> new Problem(one.architecture(), penalty, one.constraint(), one.data(), null))
            .toList();
  }

  /** A short piece of work. Gives false once all models have their results. */
  Inquiry<Boolean> advance() {
    int from = results.size();
    int to = Math.min(problems.size(), from + groupSize);
    SharedFits group =
        fits != null
            ? fits
            : new SharedFits(
                splits.whole(),
                problems.subList(from, to),
                trails.subList(from, to),
                lambda,
                settings);
    fits = group;
    return group
        .advance()
        .then(
            going -> {
              if (going) {
                return Inquiry.of(true);
              }
              fits = null;
              results.addAll(group.results());
              return score(from, to);
            });
  }

  private Inquiry<Boolean> score(int from, int to) {
    if (problems.size() > groupSize) {
      problems.subList(from, to).forEach(problem -> problem.data().close());
    }
    return Inquiry.all(
            IntStream.range(from, to).filter(splits::isScored).mapToObj(this::score).toList())
        .map(
            found -> {
              scores.addAll(found);
              return to < problems.size();
            });
  }

  private Inquiry<HeldOut.Scores> score(int model) {
    Data rows = problems.get(model).data();
    return splits
        .heldOut()
        .score(rows.scaling().toOriginal(results.get(model).parameters()), rows.subset());
  }
}
