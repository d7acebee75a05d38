package dev.stillpoint.rounds.question;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.rounds.ArrayLayout;
import dev.stillpoint.rounds.As;
import dev.stillpoint.rounds.worker.LocalData;
import dev.stillpoint.rounds.worker.Question;
import dev.stillpoint.rounds.worker.Sweep;

/** The least and the greatest label. */
public record LabelRange() implements Question<LabelRange.Answer> {
  /** The least is negated, so that both merge alike. */
  public record Answer(
      @As(ArrayLayout.LARGEST) double minusLeast, @As(ArrayLayout.LARGEST) double greatest) {}

  @Override
  public Answer zero(Architecture shape, int shards) {
    return new Answer(Double.NEGATIVE_INFINITY, Double.NEGATIVE_INFINITY);
  }

  /** It reads the labels alone. */
  @Override
  public boolean isPass() {
    return false;
  }

  @Override
  public Work<Answer> begin(LocalData data) {
    return () -> {
      double least = Double.POSITIVE_INFINITY;
      double greatest = Double.NEGATIVE_INFINITY;
      for (Sweep sweep = data.sweep(); sweep.next(); ) {
        for (int i = 0; i < sweep.chunk.count; i++) {
          least = Math.min(least, sweep.chunk.labels[i]);
          greatest = Math.max(greatest, sweep.chunk.labels[i]);
        }
      }
      return new Answer(-least, greatest);
    };
  }
}
