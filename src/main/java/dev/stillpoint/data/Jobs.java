package dev.stillpoint.data;

import java.util.concurrent.Callable;
import org.apache.spark.SparkContext;

/** Forwards for the readers that do not yet import {@link dev.stillpoint.spark.Jobs}. */
final class Jobs {
  private Jobs() {}

  static <T> T run(SparkContext spark, Callable<T> action) {
    return dev.stillpoint.spark.Jobs.run(spark, action);
  }
}
