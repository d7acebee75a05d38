package dev.stillpoint.run.tuning;

import dev.stillpoint.cluster.spark.Shared;
import dev.stillpoint.data.scoring.Evaluation;
import dev.stillpoint.data.scoring.Scores;
import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.math.linalg.ShardInfo;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Scorer;
import dev.stillpoint.model.metrics.Metrics;
import dev.stillpoint.model.metrics.Quality;
import dev.stillpoint.rounds.Folds;
import dev.stillpoint.rounds.driver.Inquiry;
import dev.stillpoint.run.training.LoadedProblem;
import dev.stillpoint.stats.folds.MeanRanking;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The quality of a penalty, with each held-out row scored by its fold's model.
 *
 * @param chosen has the features and the labels of the folds' models
 */
record OutOfFold(LoadedProblem loaded, Splits splits, Model chosen) {
  /** Takes each fold's parameters, on the features as given. */
  Quality quality(List<double[]> points) {
    if (points.size() == 1) {
      return pooled(points);
    }
    MeanRanking ranks = ranking(points);
    // A constant ranks the rows of a fold by their offsets alone.
    MeanRanking ofOffsets =
        ranking(Collections.nCopies(points.size(), new double[points.get(0).length]));
    List<double[]> constants = constants();
    Quality pooled = pooled(points);
    Metrics constant = constants.isEmpty() ? pooled.constant() : pooled(constants).metrics();
    return new Quality(
        with(ranks, pooled.metrics(), pooled.metrics()),
        with(ofOffsets, constant, pooled.constant()),
        ranks.curve(pooled.curve()),
        pooled.thresholds(),
        pooled.byPrediction(),
        pooled.byResidual(),
        pooled.lift());
  }

  private MeanRanking ranking(List<double[]> points) {
    return MeanRanking.of(
        Inquiry.all(
                IntStream.range(0, chosen.labels().classes().size() == 2 ? points.size() : 0)
                    .mapToObj(fold -> splits.heldOut().ranks(points.get(fold), fold))
                    .toList())
            .run());
  }

  /**
   * Where whole groups are held out, a fold's level differs from the rest. A constant that had seen
   * it would be no fair rival, so each fold gets that of its training rows.
   */
  private List<double[]> constants() {
    return splits.folds().rule() == Folds.Rule.CLASSES || !chosen.architecture().intercept()
        ? List.of()
        : Inquiry.all(
                splits.problems().stream()
                    .skip(1)
                    .map(problem -> Grid.constant(problem, loaded.start(0)))
                    .toList())
            .run();
  }

  /** The metrics with this ranking, and with no more kinds than the others have. */
  private static Metrics with(MeanRanking ranks, Metrics of, Metrics like) {
    return new Metrics(
        of.rows(),
        of.logLoss(),
        of.accuracy(),
        ranks.auc(),
        ranks.averagePrecision(),
        of.rmse(),
        of.r2(),
        like.mae() == null ? null : of.mae(),
        of.deviance(),
        like.confusion() == null ? null : of.confusion());
  }

  private Quality pooled(List<double[]> points) {
    loaded.freeSlots();
    var data = loaded.data();
    Folds folds = splits.folds();
    long[] firstRows = new long[data.partitions() + 1];
    List<ShardInfo> infos = data.infos();
    for (int p = 0; p < infos.size(); p++) {
      firstRows[p + 1] = firstRows[p] + infos.get(p).rows();
    }
    Model[] models =
        points.stream()
            .map(
                x ->
                    new Model(
                        chosen.architecture(), x, chosen.mapping(), chosen.labels(), Map.of()))
            .toArray(Model[]::new);
    try (var shared = Shared.of(data.shards().context(), models)) {
      return Evaluation.of(
              chosen,
              data.blocks()
                  .mapPartitionsWithIndex(
                      (p, part) ->
                          List.of(score(shared.value(), folds, firstRows[p], part)).iterator(),
                      false))
          .withRows(IntStream.range(0, folds.count()).mapToLong(splits::rows).sum());
    }
  }

  private static Scores score(Model[] models, Folds folds, long firstRow, Iterator<Block> part) {
    List<Block> blocks = new ArrayList<>();
    part.forEachRemaining(blocks::add);
    int[] foldOf = folds.assign(new Shard(firstRow, models[0].architecture().features(), blocks));
    List<Scorer> scorers = Arrays.stream(models).map(Model::scorer).toList();
    Scores scores = new Scores(models[0]);
    int before = 0;
    for (Block block : blocks) {
      int first = before;
      before += block.rows().count();
      int[] held =
          IntStream.range(0, before - first)
              .filter(r -> foldOf[first + r] < models.length)
              .toArray();
      scores.add(block, held, row -> scorers.get(foldOf[first + row]));
    }
    return scores;
  }
}
