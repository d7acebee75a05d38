package dev.stillpoint.inference;

import dev.stillpoint.objective.Architecture;
import dev.stillpoint.objective.Family;
import dev.stillpoint.parallel.worker.LocalData;
import dev.stillpoint.parallel.worker.Question;
import dev.stillpoint.parallel.worker.Sweep;

/** The part of a {@link Family}'s log-likelihood that no parameter changes. */
record SaturatedFit(double dispersion) implements Question<SaturatedFit.Answer> {
  /** Its weighted mean, and the sum of the logarithms of the rows' shares of the weight. */
  record Answer(double mean, double logShares) {}

  @Override
  public Answer zero(Architecture shape, int shards) {
    return new Answer(0, 0);
  }

  /** It reads no feature. */
  @Override
  public boolean isPass() {
    return false;
  }

  @Override
  public Work<Answer> begin(LocalData data) {
    Family family = (Family) data.shape.loss();
    return () -> {
      double mean = 0;
      double logShares = 0;
      for (Sweep sweep = data.sweep(); sweep.next(); ) {
        for (int i = 0; i < sweep.chunk.count; i++) {
          mean += sweep.chunk.factors[i] * family.saturated(sweep.chunk.labels[i], dispersion);
          logShares += Math.log(sweep.chunk.factors[i]);
        }
      }
      return new Answer(mean, logShares);
    };
  }
}
