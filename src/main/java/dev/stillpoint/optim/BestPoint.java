package dev.stillpoint.optim;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** The measured point with the lowest score so far, and how long it has stood. */
final class BestPoint {
  private final ToDoubleFunction<Measurement> score;
  private @Nullable Result best;
  private int measurementsSince;

  BestPoint(ToDoubleFunction<Measurement> score) {
    this.score = score;
  }

  /** Considers a point, which must not change afterwards. */
  void offer(Result candidate) {
    if (best == null
        || score.applyAsDouble(candidate.measurement()) < score.applyAsDouble(best.measurement())) {
      best = candidate;
      measurementsSince = 0;
    } else {
      measurementsSince++;
    }
  }

  Result best() {
    return Objects.requireNonNull(best);
  }

  boolean hasExhausted(int patience) {
    return patience > 0 && measurementsSince >= patience;
  }

  void save(DataOutput out) throws IOException {
    out.writeInt(measurementsSince);
    State.write(out, best);
  }

  void restore(DataInput in) throws IOException {
    measurementsSince = in.readInt();
    best = State.readResult(in);
  }
}
