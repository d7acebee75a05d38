package dev.stillpoint.stage;

import dev.stillpoint.dataset.PackedDataset;
import dev.stillpoint.engine.CachedShards;
import dev.stillpoint.engine.Engine;
import dev.stillpoint.objective.Architecture;
import dev.stillpoint.objective.Losses;
import dev.stillpoint.parallel.Scaling;
import dev.stillpoint.parallel.driver.Data;
import dev.stillpoint.parallel.worker.ShardWorker;
import dev.stillpoint.problem.DataStatistics;
import java.util.List;

/** What must be known of the labels before a problem can be stated. */
public final class LabelStatistics {
  private LabelStatistics() {}

  /** Of a regression's labels; one job. */
  public static DataStatistics.LabelMoments moments(PackedDataset data) {
    try (Engine engine =
        Engine.open(
            List.of(new CachedShards(data.shards(), data.infos())),
            ShardWorker::new,
            Engine.Choice.JOBS,
            note -> {})) {
      return new DataStatistics(
              new Data(
                  engine,
                  data.infos(),
                  Scaling.none(Architecture.linear(Losses.SQUARED, data.features(), 1, true))))
          .labelMoments();
    }
  }
}
