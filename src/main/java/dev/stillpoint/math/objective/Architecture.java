package dev.stillpoint.math.objective;

import java.io.Serializable;
import java.util.List;

/**
 * The shape of a model and its loss. A row goes through a sparse first layer to {@link #margins}
 * numbers, and a {@link Head} does the rest.
 *
 * <p>The parameters are one array: the first layer, where the weight of feature j for margin c is
 * at {@code j * margins() + c}; then each later layer's weights in the same input-major order; then
 * the biases, layer by layer. A linear model's biases are its intercepts. All that follows the
 * first layer is the tail.
 *
 * @param outputs the number of classes for softmax, else 1
 * @param hidden the widths of the hidden layers; empty for a linear model
 */
public record Architecture(
    Loss loss,
    int features,
    int outputs,
    List<Integer> hidden,
    Activation activation,
    boolean intercept)
    implements Serializable {
  public Architecture {
    hidden = List.copyOf(hidden);
  }

  public static Architecture linear(Loss loss, int features, int outputs, boolean intercept) {
    return new Architecture(loss, features, outputs, List.of(), Activation.IDENTITY, intercept);
  }

  public Architecture withLoss(Loss other) {
    return new Architecture(other, features, outputs, hidden, activation, intercept);
  }

  public boolean isLinear() {
    return hidden.isEmpty();
  }

  /** The number of units in a layer, from 0 for the first to {@code hidden().size()}. */
  public int units(int layer) {
    return layer < hidden.size() ? hidden.get(layer) : outputs;
  }

  public int hiddenUnits() {
    return hidden.stream().mapToInt(units -> units).sum();
  }

  /** k, the number of margins of a row. */
  public int margins() {
    return units(0);
  }

  public int firstLayerSize() {
    return Math.multiplyExact(features, margins());
  }

  /** Where a layer's weights begin; for the layer after the last, where they all end. */
  public int firstWeight(int layer) {
    int count = layer == 0 ? 0 : firstLayerSize();
    for (int before = 1; before < layer; before++) {
      count = Math.addExact(count, Math.multiplyExact(units(before - 1), units(before)));
    }
    return count;
  }

  /** Where a layer's biases begin; for the layer after the last, where they all end. */
  public int firstBias(int layer) {
    int count = weights();
    for (int before = 0; intercept && before < layer; before++) {
      count += units(before);
    }
    return count;
  }

  /** The number of weights. They come first, and only they are penalised and constrained. */
  public int weights() {
    return firstWeight(hidden.size() + 1);
  }

  /** The number of parameters. */
  public int size() {
    return firstBias(hidden.size() + 1);
  }

  public int tailSize() {
    return size() - firstLayerSize();
  }

  /** Whether the features are so many that stored results leave out those without a weight. */
  public boolean hasManyFeatures() {
    return features > 1 << 16;
  }

  /** Whether all of a feature's weights are 0 at a point. */
  public boolean ignores(double[] x, int feature) {
    int k = margins();
    for (int j = feature * k; j < (feature + 1) * k; j++) {
      if (x[j] != 0) {
        return false;
      }
    }
    return true;
  }
}
