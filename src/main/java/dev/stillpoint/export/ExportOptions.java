package dev.stillpoint.export;

import dev.stillpoint.model.Threshold;
import java.util.List;

/**
 * How an exported model reads its rows and chooses a class.
 *
 * @param threshold decides between two classes
 * @param classThresholds if not empty, the class of the largest probability over its threshold wins
 * @param features the array column of a model of LIBSVM files or of vectors
 * @param refusesGaps whether a row with a gap gets no prediction
 */
public record ExportOptions(
    Threshold threshold, List<Double> classThresholds, String features, boolean refusesGaps) {
  public static final ExportOptions DEFAULTS =
      new ExportOptions(Threshold.EVEN, List.of(), "features", false);

  public ExportOptions {
    classThresholds = List.copyOf(classThresholds);
  }
}
