package dev.stillpoint.scoring;

import dev.stillpoint.InputException;
import dev.stillpoint.dataset.ScoringBlock;
import dev.stillpoint.linalg.Block;
import dev.stillpoint.model.Metrics;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Prediction;
import dev.stillpoint.model.ScoreCounts;
import dev.stillpoint.model.Scorer;
import dev.stillpoint.model.Tally;
import dev.stillpoint.model.Threshold;
import dev.stillpoint.spark.Jobs;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.storage.StorageLevel;

/** Measures a model on labelled rows, each of which is scored once. */
public final class Evaluation {
  private Evaluation() {}

  /** What is kept of a partition's rows: with two classes, also the scores of each block. */
  private record Scored(Tally tally, List<ScoreCounts> scores) implements Serializable {}

  public static Metrics of(Model model, Threshold threshold, JavaRDD<ScoringBlock> blocks) {
    Broadcast<KryoSafe<Model>> shared =
        JavaSparkContext.fromSparkContext(blocks.context()).broadcast(new KryoSafe<>(model));
    JavaRDD<KryoSafe<Scored>> scored =
        blocks
            .mapPartitions(
                part ->
                    List.of(new KryoSafe<>(score(shared.value().value(), threshold, part)))
                        .iterator())
            .persist(StorageLevel.MEMORY_AND_DISK());
    try {
      Tally tally = new Tally(model);
      JavaRDD<KryoSafe<Tally>> tallies = scored.map(part -> new KryoSafe<>(part.value().tally()));
      Jobs.run(blocks.context(), tallies::collect).forEach(part -> tally.merge(part.value()));
      if (tally.weight() == 0) {
        throw new InputException("There is nothing to measure: no row has a weight above 0.");
      }
      if (!ranks(model)) {
        return tally.metrics();
      }
      JavaRDD<ScoreCounts> scores = scored.flatMap(part -> part.value().scores().iterator());
      Ranking ranking = Jobs.run(blocks.context(), () -> Ranking.of(scores, Ranking.RANGE_SIZE));
      return tally.metrics().withRanking(ranking.areas(), ranking.totals());
    } finally {
      scored.unpersist(false);
      shared.unpersist(false);
    }
  }

  private static boolean ranks(Model model) {
    return model.labels().classes().size() == 2;
  }

  private static Scored score(Model model, Threshold threshold, Iterator<ScoringBlock> blocks) {
    Scorer scorer = model.scorer(threshold);
    Scored scored = new Scored(new Tally(model), new ArrayList<>());
    while (blocks.hasNext()) {
      Block block = blocks.next().block();
      int count = block.rows().count();
      double[] scores = new double[count];
      double[][] byClass = new double[2][count];
      for (int row = 0; row < count; row++) {
        Prediction prediction = scorer.score(block.rows(), row);
        scored.tally().add(prediction, block.labels()[row], block.weight(row));
        if (ranks(model)) {
          scores[row] = prediction.score();
          byClass[model.labels().classOf(block.labels()[row])][row] = block.weight(row);
        }
      }
      if (ranks(model)) {
        scored.scores().add(ScoreCounts.of(scores, byClass[1], byClass[0]));
      }
    }
    return scored;
  }
}
