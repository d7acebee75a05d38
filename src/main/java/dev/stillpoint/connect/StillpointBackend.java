package dev.stillpoint.connect;

import java.util.Optional;
import org.apache.spark.ml.classification.LogisticRegression;
import org.apache.spark.sql.connect.plugin.MLBackendPlugin;

/** Named in {@code spark.connect.ml.backend.classes}, has Stillpoint fit MLlib's estimator. */
public final class StillpointBackend implements MLBackendPlugin {
  @Override
  public Optional<String> transform(String name) {
    return name.equals(LogisticRegression.class.getName())
        ? Optional.of(BackedLogisticRegression.class.getName())
        : Optional.empty();
  }
}
