package dev.stillpoint.tuning;

import dev.stillpoint.Setting;
import dev.stillpoint.folds.Metric;
import dev.stillpoint.linalg.Block;
import dev.stillpoint.linalg.DenseRows;
import dev.stillpoint.linalg.Extra;
import dev.stillpoint.linalg.ShardInfo;
import dev.stillpoint.metrics.Quality;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Scorer;
import dev.stillpoint.options.TuneOptions;
import dev.stillpoint.parallel.Folds;
import dev.stillpoint.scoring.Evaluation;
import dev.stillpoint.scoring.KryoSafe;
import dev.stillpoint.scoring.Scores;
import dev.stillpoint.training.Assessment;
import dev.stillpoint.training.LoadedProblem;
import dev.stillpoint.training.Trace;
import dev.stillpoint.training.Training;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;

/** A {@link Search} as a run, with what is to be said of it once it has ended. */
public final class Tuning implements Training {
  private final Search search;
  private @Nullable Assessment assessment;

  public Tuning(Search search) {
    this.search = search;
  }

  @Override
  public TuneOptions options() {
    return search.options();
  }

  @Override
  public Search solver() {
    return search;
  }

  @Override
  public Trace trace() {
    return search.trace();
  }

  @Override
  public Map<String, String> fingerprints(LoadedProblem loaded) {
    Map<String, String> hashes = new LinkedHashMap<>(loaded.fingerprints());
    Folds folds = search.splits().folds();
    if (folds.rule() == Folds.Rule.SHARE) {
      hashes.put("validation fraction", Double.toString(folds.table()[0]));
    }
    return hashes;
  }

  /** Of the chosen model, with the quality of each held-out row under its fold's model. */
  public Assessment assessment() {
    if (assessment == null) {
      Assessment all = Objects.requireNonNull(search.fit().assessment());
      assessment = all.quality() != null ? all : all.withQuality(outOfFold(all.model()));
    }
    return assessment;
  }

  /** Whether any fit ended short of its tolerance or gap. */
  public boolean missedTarget() {
    return search.fit().missedTarget() || search.points().stream().anyMatch(p -> p.missed() > 0);
  }

  /** What went amiss and what to do about it; empty if nothing did. */
  public String advice() {
    List<PathPoint> missed = search.points().stream().filter(p -> p.missed() > 0).toList();
    if (missed.isEmpty()) {
      return search.fit().missedTarget() ? search.fit().advice() : atAnEnd();
    }
    return String.format(
        Locale.ROOT,
        "%d of the %d fits ended short of their tolerance or gap, the first at lambda %.4g. Their held-out figures are those of where they stopped. Leave out such weak penalties, or allow more with %s or %s.",
        missed.stream().mapToInt(PathPoint::missed).sum(),
        search.fits(),
        missed.get(0).lambda(),
        Setting.GAP,
        Setting.EPOCHS);
  }

  private String atAnEnd() {
    Metric metric = search.options().metric();
    PathPoint best = Selection.best(search.points(), metric);
    List<PathPoint> path =
        search.points().stream().filter(point -> point.l1Ratio() == best.l1Ratio()).toList();
    int at = path.indexOf(best);
    if (path.size() == 1 || (at > 0 && at < path.size() - 1) || best.nonzeros() == 0) {
      return "";
    }
    String end =
        "The best lambda is the %s that was tried".formatted(at == 0 ? "largest" : "smallest");
    return Grid.gains(best, path.get(at == 0 ? 1 : at - 1), metric)
        ? "%s, so a better one may lie beyond. Try %s values with %s."
            .formatted(end, at == 0 ? "larger" : "smaller", Setting.LAMBDA)
        : "%s, but the held-out %s is flat there.".formatted(end, metric.words());
  }

  private Quality outOfFold(Model chosen) {
    search.fit().loaded().freeSlots();
    var data = search.fit().loaded().data();
    Folds folds = search.splits().folds();
    long[] firstRows = new long[data.partitions() + 1];
    List<ShardInfo> infos = data.infos();
    for (int p = 0; p < infos.size(); p++) {
      firstRows[p + 1] = firstRows[p] + infos.get(p).rows();
    }
    Model[] models =
        search.foldModels().stream()
            .map(
                x ->
                    new Model(
                        chosen.architecture(), x, chosen.mapping(), chosen.labels(), Map.of()))
            .toArray(Model[]::new);
    Broadcast<KryoSafe<Model[]>> shared =
        JavaSparkContext.fromSparkContext(data.shards().context())
            .broadcast(new KryoSafe<>(models));
    try {
      return Evaluation.of(
              data.blocks()
                  .mapPartitionsWithIndex(
                      (p, part) ->
                          List.of(score(shared.value().value(), folds, firstRows[p], part))
                              .iterator(),
                      false))
          .withRows(IntStream.range(0, folds.count()).mapToLong(search.splits()::rows).sum());
    } finally {
      shared.unpersist(false);
    }
  }

  private static Scores score(Model[] models, Folds folds, long firstRow, Iterator<Block> part) {
    List<Block> blocks = new ArrayList<>();
    part.forEachRemaining(blocks::add);
    int[] foldOf = folds.assign(firstRow, blocks);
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
      scores.add(
          new Block(
              new DenseRows(held.length, 0, new double[0]),
              Arrays.stream(held).mapToDouble(row -> block.labels()[row]).toArray(),
              Arrays.stream(held).mapToDouble(block::weight).toArray(),
              Map.of(Extra.OFFSET, Arrays.stream(held).mapToDouble(block::offset).toArray())),
          at ->
              scorers
                  .get(foldOf[first + held[at]])
                  .score(block.rows(), held[at], block.offset(held[at])));
    }
    return scores;
  }
}
