package dev.stillpoint.ml.param;

import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.model.Threshold;
import org.apache.spark.ml.param.DoubleArrayParam;

/**
 * The parameters of a classifier and its model. As in MLlib, {@code threshold} and {@code
 * thresholds} are two ways to say one thing, and setting either clears the other.
 *
 * @param <S> the stage itself, which the setters return
 */
public interface ClassifierParams<S> extends StillpointParams<S>, GeneratedParams.OfClassifier<S> {

  DoubleArrayParam thresholds();

  @Override
  default double getThreshold() {
    if (!isSet(thresholds())) {
      return (double) getOrDefault(threshold());
    }
    double[] both = getOrDefault(thresholds());
    if (both.length != 2) {
      throw new IllegalArgumentException(
          "A single threshold needs two classes, but thresholds has " + both.length + " values.");
    }
    double implied = 1 / (1 + both[0] / both[1]);
    if (isSet(threshold()) && Math.abs(implied - (double) getOrDefault(threshold())) >= 1e-5) {
      throw new IllegalArgumentException("threshold and thresholds disagree. Set only one.");
    }
    return implied;
  }

  @Override
  default S setThreshold(double value) {
    clear(thresholds());
    return with(threshold(), value);
  }

  /** A probability of one half; for a hinge, as in LinearSVC, a margin of 0. */
  static double defaultThreshold(Loss loss) {
    return loss.isProbabilistic() ? 0.5 : 0;
  }

  static double[] thresholdsOf(ClassifierParams<?> stage) {
    if (stage.isSet(stage.threshold()) && !stage.isSet(stage.thresholds())) {
      return new double[] {1 - stage.getThreshold(), stage.getThreshold()};
    }
    return stage.getOrDefault(stage.thresholds());
  }

  /** The margin above which a binary loss predicts class 1. */
  static double marginOf(ClassifierParams<?> stage, Loss loss) {
    if (!loss.isProbabilistic()) {
      return stage.getThreshold();
    }
    return Threshold.ofProbability(stage.getThreshold()).score();
  }

  /** Finds before training what would otherwise fail after it. */
  static void checkThresholds(ClassifierParams<?> stage, Loss loss, int classes) {
    if (stage.isSet(stage.thresholds())) {
      if (!loss.isProbabilistic()) {
        throw new IllegalArgumentException(
            "The loss " + loss + " gives no probabilities: set threshold instead.");
      }
      if (thresholdsOf(stage).length != classes) {
        throw new IllegalArgumentException(
            "thresholds needs a value for each of the " + classes + " classes.");
      }
    }
    if (loss.isBinary()) {
      marginOf(stage, loss);
    }
  }
}
