package dev.stillpoint.data;

import org.jspecify.annotations.Nullable;

/**
 * The rows to train on and those to validate on, under one feature mapping and one set of labels.
 */
public record TrainingData(Dataset training, @Nullable Dataset validation)
    implements AutoCloseable {
  @Override
  public void close() {
    training.close();
    if (validation != null) {
      validation.close();
    }
  }
}
